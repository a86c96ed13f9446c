package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kbguard join} as root, on the volume of an engine that runs as another user. */
class RootStepIT {
  private final Path volume = Scratch.folder("volume");
  private final Path mounts = Scratch.folder("mounts");

  @ParameterizedTest
  @ValueSource(strings = {"etcd", "zookeeper"})
  void itsFilesBelongToTheVolumesOwnerAlone(String engine) {
    shell("chown 1001:1002 .");

    join(engine).orFail();

    assertThat(listing()).hasSizeGreaterThan(2).allMatch(RootStepIT::isOwnersAlone);
  }

  @ParameterizedTest
  @ValueSource(strings = {"etcd", "zookeeper"})
  void itClosesWhatAnEarlierStepLeftOpen(String engine) {
    shell("chown 1001:1002 .");
    join(engine).orFail();
    shell("touch kbguard/zoo.cfg.dynamic.1; chown -R 0:0 ./*; chmod -R a+rwX ./*");

    join(engine).orFail();

    assertThat(listing()).allMatch(RootStepIT::isOwnersAlone);
  }

  @Test
  void onAVolumeOfAGroupOnlyWhatTheEngineWritesIsOpenToThatGroup() {
    shell("chown 0:1002 .; chmod 2775 .");

    join("etcd").orFail();

    assertThat(listing())
        .containsExactly(
            "0:1002 664 etcd.conf", "0:1002 2755 kbguard", "0:1002 644 kbguard/peers.env");
  }

  @ParameterizedTest
  @ValueSource(strings = {"etcd", "zookeeper"})
  void aLinkInPlaceOfItsFolderLeadsNowhere(String engine) {
    Path outside = Scratch.folder("outside");
    shell("chown 1001:1002 .; ln -s " + outside + " kbguard; chown -h 1001 kbguard");

    Result result = join(engine);

    assertThat(outside).isEmptyDirectory();
    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains(volume.resolve("kbguard") + " is a symbolic link");
  }

  @Test
  void aLinkInPlaceOfAFileIsReplaced() {
    Path outside = Scratch.write(mounts.resolve("outside"), "initial-cluster-state: 'new'\n");
    shell("chown 1001:1002 .; chmod 666 %1$s; ln -s %1$s etcd.conf".formatted(outside));

    join("etcd").orFail();

    assertThat(listing()).allMatch(RootStepIT::isOwnersAlone);
    assertThat(shell("stat -c '%u %a' " + outside)).isEqualTo("0 666\n");
  }

  private static boolean isOwnersAlone(String line) {
    return line.matches("1001:1002 (644|755) .*");
  }

  private List<String> listing() {
    return shell("find . -mindepth 1 -printf '%U:%G %m %P\\n' | sort -k 3").lines().toList();
  }

  private String shell(String command) {
    return Program.of("sh", "-ec", command).in(volume).run().orFail().out();
  }

  /** Runs the step of a founder that has no peer. */
  private Result join(String engine) {
    Path config =
        engine.equals("etcd")
            ? volume.resolve("etcd.conf")
            : Scratch.write(mounts.resolve("zoo.cfg"), "clientPort=2181\ndataDir=" + volume + "\n");
    return Program.of(Tools.KBGUARD, "join", "--engine", engine, "--pod=db-0", "--peers-var=PEERS")
        .with("--config-file", config, "--home", volume.resolve("kbguard"))
        .with("--data-dir", volume.resolve("data"), "--termination-log", mounts.resolve("message"))
        .with("--permit", Scratch.write(mounts.resolve("founders"), "db-0"))
        .env("PEERS", "db-0.db.test")
        .env(
            "KBGUARD_JAVA_OPTS",
            "-Djdk.net.hosts.file=" + Scratch.write(mounts.resolve("hosts"), ""))
        .run();
  }
}
