package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kbguard join} on what a later kbguard has stored. */
class LaterVersionIT {
  private final Path volume = Scratch.folder("volume");
  private final Path mounts = Scratch.folder("mounts");

  @ParameterizedTest
  @ValueSource(strings = {"etcd", "zookeeper"})
  void aVolumeIsRefusedAndLeftAsItIs(String engine) {
    Path version = Scratch.write(volume.resolve("kbguard/version"), "2\n");

    Result result = founder(engine).run();

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains(version + " has version 2");
    assertThat(Program.of("find", volume, "-type", "f").run().out()).isEqualTo(version + "\n");
    Scratch.write(version, "1\n");
    founder(engine).run().orFail();
  }

  @ParameterizedTest
  @ValueSource(strings = {"etcd", "zookeeper"})
  void aDefinitionIsRefused(String engine) {
    Result result = founder(engine).with("--format-version=2").run();

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains("join step has version 2");
    assertThat(volume).isEmptyDirectory();
  }

  private Program founder(String engine) {
    Path config =
        engine.equals("etcd")
            ? volume.resolve("etcd.conf")
            : Scratch.write(mounts.resolve("zoo.cfg"), "clientPort=2181\ndataDir=" + volume + "\n");
    Path hosts = Scratch.write(mounts.resolve("hosts"), "");
    return Program.of(Tools.KBGUARD, "join", "--engine", engine, "--pod=db-0", "--peers-var=PEERS")
        .with("--config-file", config, "--home", volume.resolve("kbguard"))
        .with("--data-dir", volume.resolve("data"), "--termination-log", mounts.resolve("message"))
        .with("--permit", Scratch.write(mounts.resolve("founders"), "db-0"))
        .env("PEERS", "db-0.db.test")
        .env("KBGUARD_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
  }
}
