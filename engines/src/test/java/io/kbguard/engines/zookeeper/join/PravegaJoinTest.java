package io.kbguard.engines.zookeeper.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.engines.zookeeper.LiveServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The repairs under the Pravega operator, each run whole and killed at each of its writes. */
class PravegaJoinTest {
  private static final String FIRST = "server.1=zk-0.elsewhere.test:2888:3888:participant\n";

  @TempDir private Path folder;

  @Test
  void makesAMemberThatTheEnsembleOmitsRegisterAgain() throws Exception {
    try (LiveServer live = new LiveServer(folder.resolve("server"), 1, "")) {
      assertThat(outcomes("live.test", live.port))
          .hasSizeGreaterThan(3)
          .allSatisfy(
              files ->
                  assertThat(files)
                      .doesNotContainKey("data/conf/zoo.cfg")
                      .containsKeys("data/conf.aside/zoo.cfg", "data/version-2/snapshot.1"));
    }
  }

  @Test
  void takesTheLiveListIfThatHasItsId() throws Exception {
    try (LiveServer live = new LiveServer(folder.resolve("server"), 2, "")) {
      assertRepairedTo(live.entry + "\n", outcomes("live.test", live.port));
    }
  }

  @Test
  void addsItselfAsAnObserverWhenNoPeerAnswers() throws Exception {
    assertRepairedTo(
        FIRST + "server.2=zk-1.silent.test:2888:3888:observer;2181\n",
        outcomes("silent.test", 2181));
  }

  @Test
  void theFirstPodFoundsNothingWhileOtherPodsHaveVolumes() throws Exception {
    assertThat(startFirstPod(3, new MemberClaims(List.of(1, 2, 3), ""))).contains("waits for them");
    assertThat(folder.resolve("data/zoo.cfg.dynamic"))
        .hasContent(
            """
            server.1=zk-0.silent.test:2888:3888:observer;2181
            server.2=zk-1.silent.test:2888:3888:participant
            server.3=zk-2.silent.test:2888:3888:participant
            """);
  }

  @Test
  void volumesBeyondTheClustersSizeKeepNobodyFromFounding() throws Exception {
    assertThat(startFirstPod(1, new MemberClaims(List.of(1, 2), "new"))).contains("left it to");
  }

  @Test
  void aSoleVoterNeverServesBesideVolumesThatItCannotAsk() throws Exception {
    String alone = "server.1=zk-0.silent.test:2888:3888:participant\n";
    Map<String, String> volume =
        Map.of(
            "data/conf/zoo.cfg",
            "dynamicConfigFile=" + folder + "/data/zoo.cfg.dynamic\n",
            "data/zoo.cfg.dynamic",
            alone,
            "data/version-2/snapshot.1",
            "tree");
    Crashes.write(folder, volume);
    assertThat(startFirstPod(2, MemberClaims.NONE)).contains("kept it");
    assertThat(startFirstPod(1, new MemberClaims(List.of(1), ""))).contains("kept it");
    assertThatThrownBy(() -> startFirstPod(2, new MemberClaims(List.of(1), "")))
        .hasMessageContainingAll("other pods have volumes", "Nothing was moved");
    assertThat(folder.resolve("data/zoo.cfg.dynamic")).hasContent(alone);

    assertThat(startFirstPod(2, new MemberClaims(List.of(1), "new"))).contains("restored volume");
    assertThat(folder.resolve("data/zoo.cfg.dynamic")).content().contains(":observer", "server.2=");
    assertThat(folder.resolve("data/version-2/snapshot.1")).hasContent("tree");

    // The ensemble may since have shrunk to this pod, so that its data is the newest.
    Crashes.write(folder, volume);
    assertThatThrownBy(() -> startFirstPod(2, new MemberClaims(List.of(1), "new")))
        .hasMessageContaining("Nothing was moved");
  }

  private String startFirstPod(int size, MemberClaims claims) throws Exception {
    Crashes.write(
        folder,
        Map.of(
            "conf/env.sh",
            "DOMAIN=silent.test\nCLUSTER_SIZE=" + size,
            "conf/zoo.cfg",
            "dataDir=/data\n"));
    return new PravegaJoin(
            "zk-0", folder.resolve("conf"), folder.resolve("data"), claims, any -> {})
        .run();
  }

  private static void assertRepairedTo(String list, List<Map<String, String>> outcomes) {
    assertThat(outcomes)
        .hasSizeGreaterThan(6)
        .allSatisfy(
            files ->
                assertThat(files)
                    .containsEntry("data/zoo.cfg.dynamic", list)
                    .containsEntry(
                        "data/conf/zoo.cfg",
                        "dataDir=/data\ndynamicConfigFile=/data/zoo.cfg.dynamic\n"));
  }

  private List<Map<String, String>> outcomes(String domain, int port) throws Exception {
    return Crashes.outcomes(
        folder,
        root -> {
          Crashes.write(
              root,
              Map.of(
                  "conf/env.sh",
                  "#!/bin/bash\n\nDOMAIN="
                      + domain
                      + "\nCLIENT_PORT="
                      + port
                      + "\nCLUSTER_SIZE=2\n",
                  "data/conf/zoo.cfg",
                  "dataDir=/data\ndynamicConfigFile=ROOT/data/conf/zoo.cfg.dynamic.saved\n",
                  "data/conf/zoo.cfg.dynamic.saved",
                  FIRST,
                  "data/zoo.cfg.dynamic",
                  FIRST,
                  "data/version-2/snapshot.1",
                  "tree"));
          return progress ->
              new PravegaJoin(
                  "zk-1", root.resolve("conf"), root.resolve("data"), MemberClaims.NONE, progress);
        });
  }
}
