package io.kbguard.cli;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.join.Disk;
import io.kbguard.ensemble.join.FormatVersion;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.join.Progress;
import io.kbguard.ensemble.zookeeper.PravegaJoin;
import io.kbguard.ensemble.zookeeper.ZooKeeperJoin;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * {@code kbguard join}. Injected definitions store these options for good, so none may ever change
 * its meaning.
 */
@Command(
    name = "join",
    description =
        "Prepare a member's volume before its engine starts. This runs in the injected init"
            + " container.",
    sortOptions = false)
final class JoinCommand implements Callable<Integer> {
  enum Flavour {
    ZOOKEEPER,
    ETCD,
    PRAVEGA
  }

  @Spec private CommandSpec spec;

  @Option(
      names = "--engine",
      required = true,
      paramLabel = "ENGINE",
      description = "zookeeper, etcd, or pravega for a pod of the Pravega operator.")
  private Flavour engine = Flavour.ZOOKEEPER;

  @Option(names = "--pod", required = true, paramLabel = "NAME", description = "This pod's name.")
  private String podName = "";

  @Option(
      names = "--peers-var",
      paramLabel = "NAME",
      description = "The variable that lists the pods' DNS names.")
  private String peersVariable = "";

  @Option(
      names = "--permit",
      paramLabel = "FILE",
      description = "The file that names the founders. Default: ${DEFAULT-VALUE}.")
  private Path permit = Path.of("/etc/kbguard/founders");

  @Option(
      names = "--config-file",
      required = true,
      paramLabel = "FILE",
      description = "The addon's zoo.cfg, or the config that etcd starts from.")
  private Path config = Path.of("");

  @Option(
      names = "--home",
      required = true,
      paramLabel = "DIR",
      description = "The step's own folder on the data volume; for pravega, the volume.")
  private Path home = Path.of("");

  @Mixin private EtcdOptions etcd;

  @Option(
      names = "--termination-log",
      paramLabel = "FILE",
      description = "Where a failure is written too. Default: ${DEFAULT-VALUE}.")
  private Path terminationLog = Path.of("/dev/termination-log");

  @Option(
      names = FormatVersion.OPTION,
      paramLabel = "N",
      description = "The version of these options. Only 1 is known, which is the default.")
  private String formatVersion = "";

  @Override
  public Integer call() throws InterruptedException {
    // The JVM would remember for 10 s that a peer had no address, and for 30 s its old one.
    Security.setProperty("networkaddress.cache.ttl", "1");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    try {
      FormatVersion.require(
          formatVersion, engine == Flavour.PRAVEGA ? home.resolve("kbguard") : home);
      for (Path path : zooKeeperFiles()) {
        Disk.restrict(path, true);
      }
      say(step().run());
      return 0;
    } catch (JoinException e) {
      return fail(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      return fail(Disk.reason(e));
    }
  }

  private JoinStep step() throws JoinException, IOException {
    Progress progress = new Waiting();
    return switch (engine) {
      case ZOOKEEPER -> new ZooKeeperJoin(pod(), config, home, progress);
      case ETCD -> etcd.step(pod(), peersVariable, config, home, progress);
      case PRAVEGA ->
          new PravegaJoin(
              podName, requireNonNull(config.toAbsolutePath().getParent()), home, progress);
    };
  }

  /** Returns what a ZooKeeper step may have written at an earlier start, and need not rewrite. */
  private List<Path> zooKeeperFiles() throws IOException {
    return switch (engine) {
      case ZOOKEEPER ->
          List.of(home, home.resolveSibling("myid"), home.resolveSibling("initialize"));
      case PRAVEGA ->
          Stream.concat(
                  Stream.of(home.resolve("conf/zoo.cfg")),
                  Disk.list(home, "zoo\\.cfg\\.dynamic.*").stream())
              .toList();
      case ETCD -> List.of();
    };
  }

  private Pod pod() throws JoinException {
    List<String> peers = Pod.list(System.getenv().getOrDefault(peersVariable, ""));
    if (peers.isEmpty() || !peersVariable.matches("\\w+")) {
      throw new JoinException("the variable '" + peersVariable + "' (--peers-var) lists no pods");
    }
    return new Pod(podName, peers, permit);
  }

  private void say(String text) {
    spec.commandLine().getOut().append("kbguard join: " + Printable.line(text) + "\n").flush();
  }

  private int fail(String cause) {
    String line = "kbguard join: failed: " + Printable.line(cause) + "\n";
    spec.commandLine().getErr().append(line).flush();
    try {
      if (Files.isWritable(terminationLog)) {
        Files.writeString(terminationLog, line);
      }
    } catch (IOException e) {
      say("could not write " + terminationLog + ": " + Disk.reason(e));
    }
    return Main.COULD_NOT;
  }

  /** Says what the step waits for when that changes, and once a minute while it does not. */
  private final class Waiting implements Progress {
    private String said = "";
    private Instant repeat = Instant.MIN;

    @Override
    public void waiting(String reason) throws InterruptedException {
      if (!reason.equals(said) || Instant.now().isAfter(repeat)) {
        say("waiting: " + reason);
        said = reason;
        repeat = Instant.now().plusSeconds(60);
      }
      TimeUnit.SECONDS.sleep(1);
    }
  }
}
