package io.kbguard.engines.zookeeper.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that no server would have written end the step with their name and their fault. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VolumeLimitsTest {
  @TempDir private Path root;

  @BeforeEach
  void fill() throws IOException {
    Crashes.write(
        root,
        Map.of(
            "conf/zoo.cfg", "dataDir=ROOT/data\n",
            "data/version-2/snapshot.1", "tree",
            "data/version-2/currentEpoch", "1",
            "data/conf/zoo.cfg", "dynamicConfigFile=ROOT/data/list\n"));
  }

  private JoinStep step() {
    JoiningPod pod = new JoiningPod("zk-0", List.of("zk-0.silent.test"), root.resolve("permit"));
    return new ZooKeeperJoin(
        pod, root.resolve("conf/zoo.cfg"), root.resolve("data/conf"), any -> {});
  }

  @Test
  void aFileOfGigabytesIsNotRead() throws IOException {
    try (RandomAccessFile list = new RandomAccessFile(root.resolve("data/list").toFile(), "rw")) {
      list.setLength(3L << 30);
    }

    assertThatIOException()
        .isThrownBy(step()::run)
        .withMessageEndingWith("data/list is longer than 256 KiB");
  }

  @Test
  void aPipeIsNotWaitedFor() throws Exception {
    assertThat(new ProcessBuilder("mkfifo", root + "/data/myid").start().waitFor()).isZero();

    assertThatIOException()
        .isThrownBy(step()::run)
        .withMessageEndingWith("data/myid is not a regular file");
  }

  @Test
  void aListOfThousandsIsNotTakenForAnEnsemble() throws IOException {
    Files.writeString(root.resolve("data/list"), "server.1=a:1:2\n".repeat(5_000));

    assertThatIOException()
        .isThrownBy(step()::run)
        .withMessageEndingWith("data/list: its member list has more than 256 entries");
  }

  @ParameterizedTest
  @CsvSource({
    "a=\\uZ, malformed \\u escape",
    "dynamicConfigFile=\\u0000, dynamicConfigFile is not a path"
  })
  void aDamagedConfigIsNamed(String config, String cause) throws IOException {
    Files.writeString(root.resolve("data/conf/zoo.cfg"), config);

    assertThatIOException().isThrownBy(step()::run).withMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({"CLUSTER_SIZE, 2000000000", "CLIENT_PORT, 70000", "CLIENT_PORT, x"})
  void aNumberOfTheOperatorThatIsOutOfRangeIsNamed(String name, String value) throws IOException {
    Files.writeString(root.resolve("conf/env.sh"), "DOMAIN=silent.test\n" + name + "=" + value);
    JoinStep step =
        new PravegaJoin(
            "zk-0", root.resolve("conf"), root.resolve("data"), MemberClaims.NONE, any -> {});

    assertThatIOException()
        .isThrownBy(step::run)
        .withMessageStartingWith(name + " is not a number");
  }
}
