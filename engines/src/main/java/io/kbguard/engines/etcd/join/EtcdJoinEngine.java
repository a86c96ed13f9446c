package io.kbguard.engines.etcd.join;

import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.inject.EtcdPatch;
import io.kbguard.ensemble.join.JoinEngine;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinOption;
import io.kbguard.ensemble.join.JoinRequest;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The options of {@code kbguard join --engine=etcd}, and the addon's variables behind them. */
public final class EtcdJoinEngine implements JoinEngine {
  private static final JoinOption<Path> DATA_DIR =
      JoinOption.of("--data-dir", "DIR", Path.class, "its data directory.");
  private static final JoinOption<Path> TEMPLATE =
      JoinOption.of("--config-template", "FILE", Path.class, "the addon's read-only config.");
  private static final JoinOption<Path> STAGED =
      new JoinOption<>(
          "--staged-backup", "DIR", Path.class, true, "where a restore leaves its snapshot.");
  private static final JoinOption<Integer> CLIENT_PORT =
      JoinOption.of("--client-port", "PORT", Integer.class, "default 2379.");
  private static final JoinOption<Integer> PEER_PORT =
      JoinOption.of("--peer-port", "PORT", Integer.class, "default 2380.");
  private static final JoinOption<String> TLS_VARIABLE =
      JoinOption.of(
          "--tls-var",
          "NAME",
          String.class,
          "the variable that is true when the Cluster has TLS on.");
  private static final JoinOption<String> USER_VARIABLE =
      JoinOption.of("--user-var", "NAME", String.class, "the variable that holds a user's name.");
  private static final JoinOption<String> PASSWORD_VARIABLE =
      JoinOption.of(
          "--password-var", "NAME", String.class, "the variable that holds that user's password.");

  @Override
  public String id() {
    return "etcd";
  }

  @Override
  public List<JoinOption<?>> options() {
    return List.of(
        DATA_DIR,
        TEMPLATE,
        STAGED,
        CLIENT_PORT,
        PEER_PORT,
        TLS_VARIABLE,
        USER_VARIABLE,
        PASSWORD_VARIABLE);
  }

  @Override
  public JoinStep step(JoinRequest request) throws JoinException, IOException {
    JoiningPod pod = request.pod();
    EtcdFiles files =
        new EtcdFiles(
            request
                .value(DATA_DIR)
                .orElseThrow(() -> new JoinException("--data-dir is needed for etcd")),
            request.config(),
            request.value(TEMPLATE),
            request.home().resolve(EtcdPatch.OVERRIDES_FILE),
            request.values(STAGED));
    boolean mounted =
        request.tlsFiles().size() == 3 && request.tlsFiles().stream().allMatch(Files::exists);
    boolean tls = mounted || variable(request, TLS_VARIABLE).equals("true");
    PeerAddresses addresses =
        new PeerAddresses(
            pod,
            request.peersVariable(),
            JoiningPod.list(request.variable(PeerAddresses.SERVICES_VARIABLE)),
            tls ? "https" : "http",
            request.value(PEER_PORT).orElse(2380));
    return new EtcdJoin(addresses, files, client(request, tls, mounted), request.progress());
  }

  /** Returns nothing if the client port has TLS, and the pod has no certificate. */
  private static Optional<EtcdClient> client(JoinRequest request, boolean tls, boolean mounted)
      throws IOException {
    boolean clientTls = tls && !request.variable(EtcdPatch.CLIENT_TLS_VARIABLE).equals("false");
    boolean peerTls = tls && !request.variable(EtcdPatch.PEER_TLS_VARIABLE).equals("false");
    if (clientTls && !mounted) {
      return Optional.empty();
    }
    List<Path> pem = request.tlsFiles();
    Optional<Tls> context =
        mounted
            ? Optional.of(
                Tls.fromPem(
                    Files.readString(pem.get(0)),
                    Files.readString(pem.get(1)),
                    Files.readString(pem.get(2))))
            : Optional.empty();
    Optional<Login> login =
        Optional.of(
                new Login(variable(request, USER_VARIABLE), variable(request, PASSWORD_VARIABLE)))
            .filter(each -> !each.user().isEmpty());
    return Optional.of(
        new EtcdClient(
            request.value(CLIENT_PORT).orElse(2379),
            context.filter(any -> clientTls),
            context.filter(any -> peerTls),
            login));
  }

  private static String variable(JoinRequest request, JoinOption<String> name) {
    return request.value(name).map(request::variable).orElse("");
  }
}
