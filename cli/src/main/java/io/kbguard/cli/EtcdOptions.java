package io.kbguard.cli;

import io.kbguard.ensemble.etcd.EtcdClient;
import io.kbguard.ensemble.etcd.EtcdFiles;
import io.kbguard.ensemble.etcd.EtcdJoin;
import io.kbguard.ensemble.etcd.EtcdPatch;
import io.kbguard.ensemble.etcd.PeerAddresses;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.join.Progress;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code kbguard join} that concern etcd, and the addon's variables behind them. */
final class EtcdOptions {
  @Option(names = "--data-dir", paramLabel = "DIR", description = "etcd: its data directory.")
  private @Nullable Path dataDir;

  @Option(
      names = "--config-template",
      paramLabel = "FILE",
      description = "etcd: the addon's read-only config.")
  private @Nullable Path template;

  @Option(
      names = "--staged-backup",
      paramLabel = "DIR",
      description = "etcd: where a restore leaves its snapshot.")
  private List<Path> staged = List.of();

  @Option(
      names = "--client-port",
      paramLabel = "PORT",
      description = "etcd: default ${DEFAULT-VALUE}.")
  private int clientPort = 2379;

  @Option(
      names = "--peer-port",
      paramLabel = "PORT",
      description = "etcd: default ${DEFAULT-VALUE}.")
  private int peerPort = 2380;

  @Option(
      names = "--tls-var",
      paramLabel = "NAME",
      description = "etcd: the variable that is true when the Cluster has TLS on.")
  private String tlsVariable = "";

  @Option(
      names = "--tls-files",
      paramLabel = "CA,CERT,KEY",
      split = ",",
      hideParamSyntax = true,
      description = "The PEM files of the Component's TLS Secret.")
  private List<Path> tlsFiles = List.of();

  @Option(
      names = "--user-var",
      paramLabel = "NAME",
      description = "etcd: the variable that holds a user's name.")
  private String userVariable = "";

  @Option(
      names = "--password-var",
      paramLabel = "NAME",
      description = "etcd: the variable that holds that user's password.")
  private String passwordVariable = "";

  JoinStep step(Pod pod, String peersVariable, Path config, Path home, Progress progress)
      throws JoinException, IOException {
    if (dataDir == null) {
      throw new JoinException("--data-dir is needed for etcd");
    }
    boolean mounted = tlsFiles.size() == 3 && tlsFiles.stream().allMatch(Files::exists);
    boolean tls = mounted || variable(tlsVariable).equals("true");
    PeerAddresses addresses =
        new PeerAddresses(
            pod,
            peersVariable,
            Pod.list(variable(PeerAddresses.SERVICES_VARIABLE)),
            tls ? "https" : "http",
            peerPort);
    EtcdFiles files =
        new EtcdFiles(
            dataDir,
            config,
            Optional.ofNullable(template),
            home.resolve(EtcdPatch.OVERRIDES_FILE),
            staged);
    return new EtcdJoin(addresses, files, client(tls, mounted), progress);
  }

  /** The addon can turn TLS off for either port. */
  private Optional<EtcdClient> client(boolean tls, boolean mounted) throws IOException {
    boolean clientTls = tls && !variable("CLIENT_TLS").equals("false");
    boolean peerTls = tls && !variable("PEER_TLS").equals("false");
    if (clientTls && !mounted) {
      return Optional.empty();
    }
    Optional<Tls> context =
        mounted
            ? Optional.of(
                Tls.fromPem(
                    Files.readString(tlsFiles.get(0)),
                    Files.readString(tlsFiles.get(1)),
                    Files.readString(tlsFiles.get(2))))
            : Optional.empty();
    Optional<Login> login =
        Optional.of(new Login(variable(userVariable), variable(passwordVariable)))
            .filter(each -> !each.user().isEmpty());
    return Optional.of(
        new EtcdClient(
            clientPort, context.filter(any -> clientTls), context.filter(any -> peerTls), login));
  }

  private static String variable(String name) {
    return System.getenv().getOrDefault(name, "");
  }
}
