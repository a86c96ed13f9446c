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
    Server entry;
    try (LiveServer live = new LiveServer(folder, 0, "")) {
      port = live.port;
      entry = Server.parse(live.entry).orElseThrow();
      assertThat(new ZooKeeperProbe(port).seesLeader(List.of(LiveServer.HOST))).isTrue();
    }

    assertThat(new ZooKeeperProbe(port).survey(List.of(LiveServer.HOST), host -> entry).silence())
        .contains(LiveServer.HOST + ":" + port);
  }

  @Test
  void readsTheListAndItsVersionAtTheElectionPort() throws Exception {
    try (LiveServer live = new LiveServer(folder, 7, "")) {
      int port = Server.parse(live.entry).orElseThrow().electionPort();

      Report vote = ElectionPort.ask(LiveServer.HOST, port, 30_000);

      assertThat(vote.list()).isEqualTo(live.ask().answers().get(0).list());
      assertThat(vote.hasData()).isTrue();
      assertThat(live.ask().answers().get(0).id()).hasValue(7);
    }
  }

  private static void assertSees(LiveServer live) throws InterruptedException {
    Survey<Report> survey = live.ask();

    assertThat(survey.silences()).isEmpty();
    assertThat(survey.answers().get(0).list().text()).isEqualTo(live.entry + "\n");
  }
}
