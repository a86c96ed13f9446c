package io.kbguard.ensemble.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.Survey;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperProbeTest {
  @TempDir private Path folder;

  @Test
  void readsTheListOfAnEnsembleThatRequiresALogin() throws Exception {
    try (LiveServer live =
        new LiveServer(folder, 0, "enforce.auth.enabled=true\nenforce.auth.schemes=digest\n")) {
      assertSees(live);
    }
  }

  @Test
  void usesTheServersOwnKeyStoresOnATlsPort() throws Exception {
    String tls = KeyFiles.create(folder, "ip:127.0.0.1,dns:" + LiveServer.HOST).serverSettings();

    try (LiveServer live = new LiveServer(folder.resolve("server"), 0, tls)) {
      assertSees(live);
      assertThat(new ZooKeeperProbe(live.port).seesLeader(List.of(LiveServer.HOST)))
          .as("without TLS")
          .isFalse();
    }
  }

  @Test
  void namesAnUnreachablePeerWithItsPort() throws Exception {
    int port;
    try (LiveServer live = new LiveServer(folder, 0, "")) {
      port = live.port;
      assertThat(new ZooKeeperProbe(port).seesLeader(List.of(LiveServer.HOST))).isTrue();
    }

    assertThat(new ZooKeeperProbe(port).survey(List.of(LiveServer.HOST)).silence())
        .contains(LiveServer.HOST + ":" + port);
  }

  private static void assertSees(LiveServer live) throws InterruptedException {
    Survey<Members> survey = live.ask();

    assertThat(survey.silences()).isEmpty();
    assertThat(survey.answers().get(0).text()).isEqualTo(live.entry + "\n");
  }
}
