package io.kbguard.engines.zookeeper.join;

import static org.assertj.core.api.Assertions.assertThat;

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
              new PravegaJoin("zk-1", root.resolve("conf"), root.resolve("data"), progress);
        });
  }
}
