package io.kbguard.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.BugDetectors;
import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.engines.zookeeper.join.MemberClaims;
import io.kbguard.engines.zookeeper.join.PravegaJoin;
import io.kbguard.engines.zookeeper.join.ZooKeeperJoin;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * ZooKeeper's join steps on a volume whose files are the fuzzer's. The settings that name a path
 * come last in each config, so that the steps stay in the test's folder.
 */
class VolumeFuzzTest {
  private static final String LIST =
      "server.1=zk-0.zk.test:2888:3888:participant;2181\n"
          + "server.2=zk-1.zk.test:2888:3888:observer\n";

  @TempDir private static Path root;

  @BeforeAll
  static void requireThatNoPeerResolves() {
    assertThat(System.getProperty("jdk.net.hosts.file")).isNotBlank();
  }

  static Stream<byte[]> seeds() {
    String env = "export DOMAIN=\"zk.test\"\nCLUSTER_SIZE=2\nCLIENT_PORT=2181\nQUORUM_PORT=2888\n";
    String config = "clientPort=2181\ntickTime=2000\n";
    return Stream.of(
        Parts.seed(config + LIST, config, LIST + "version=100000002\n", "2\n", "1\n", "", env),
        Parts.seed(config + LIST, "", "", "", "0\n", "zk-0,zk-1", env),
        Parts.seed(config, config, LIST.replace("server.2", "server.3"), "2", "3", "", env));
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyVolumeGivesAStartOrAReasonAndKeepsItsData(byte[] input) throws Exception {
    Parts files = new Parts(input);
    // No pod's name resolves here. Jazzer reports an attempt on anything that is not one.
    BugDetectors.allowNetworkConnections(
        (host, port) -> host.startsWith("zk-") || host.endsWith(".zk.test"));
    JoiningPod pod =
        new JoiningPod("zk-1", List.of("zk-0.zk.test", "zk-1.zk.test"), root.resolve("permit"));
    Path data = root.resolve("data");
    for (JoinStep step :
        List.of(
            new ZooKeeperJoin(pod, root.resolve("zoo.cfg"), data.resolve("conf"), any -> {}),
            new PravegaJoin("zk-1", root, data, MemberClaims.NONE, any -> {}))) {
      lay(files, data);
      String outcome;
      try {
        outcome = step.run();
      } catch (JoinException | IOException e) {
        outcome = e.getMessage();
      }
      assertThat(outcome).isNotBlank();
      assertThat(takeSnapshots(data)).isOne();
    }
  }

  private static void lay(Parts files, Path data) throws IOException {
    Files.createDirectories(data.resolve("conf"));
    Files.createDirectories(data.resolve("version-2"));
    String paths = "\n\ndataDir=%s\ndataLogDir=%1$s\ndynamicConfigFile=".formatted(data);
    Files.writeString(root.resolve("zoo.cfg"), files.text(0) + paths + "\n");
    Files.writeString(data.resolve("conf/zoo.cfg"), files.text(1) + paths + data + "/list\n");
    Files.write(data.resolve("list"), files.bytes(2));
    Files.write(data.resolve("myid"), files.bytes(3));
    Files.write(data.resolve("version-2/currentEpoch"), files.bytes(4));
    Files.write(root.resolve("permit"), files.bytes(5));
    Files.write(root.resolve("env.sh"), files.bytes(6));
    Files.writeString(data.resolve("version-2/snapshot.1"), "tree");
  }

  /** Empties the volume, and returns how many snapshots it had, in their place or aside. */
  private static long takeSnapshots(Path data) throws IOException {
    try (Stream<Path> walk = Files.walk(data)) {
      List<Path> all = walk.toList();
      for (int index = all.size() - 1; index >= 0; index--) {
        Files.delete(all.get(index));
      }
      return all.stream().filter(file -> file.endsWith("snapshot.1")).count();
    }
  }
}
