package io.kbguard.engines.zookeeper.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.engines.zookeeper.KeyFiles;
import io.kbguard.engines.zookeeper.LiveServer;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.ensemble.probe.HostReplies;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperClientTest {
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
      assertThat(
              new ZooKeeperClient(live.port, Optional.empty()).statuses(List.of(LiveServer.HOST)))
          .as("without TLS")
          .isEmpty();
    }
  }

  @Test
  void namesAnUnreachablePeerWithItsPort() throws Exception {
    int port;
    ServerEntry entry;
    try (LiveServer live = new LiveServer(folder, 0, "")) {
      port = live.port;
      entry = ServerEntry.parse(live.entry).orElseThrow();
      assertThat(new ZooKeeperClient(port, Optional.empty()).statuses(List.of(LiveServer.HOST)))
          .singleElement()
          .matches(ServerStatus::serves);
    }

    assertThat(
            new ZooKeeperClient(port, Optional.empty())
                .peers(List.of(LiveServer.HOST), host -> entry)
                .silence())
        .contains(LiveServer.HOST + ":" + port);
  }

  @Test
  void readsTheListAndItsVersionAtTheElectionPort() throws Exception {
    try (LiveServer live = new LiveServer(folder, 7, "")) {
      int port = ServerEntry.parse(live.entry).orElseThrow().electionPort();

      PeerStatus vote = ElectionPort.ask(LiveServer.HOST, port, 30_000);

      assertThat(vote.list()).isEqualTo(live.ask().answers().get(0).list());
      assertThat(vote.hasData()).isTrue();
      assertThat(live.ask().answers().get(0).id()).hasValue(7);
    }
  }

  private static void assertSees(LiveServer live) throws InterruptedException {
    HostReplies<PeerStatus> survey = live.ask();

    assertThat(survey.silences()).isEmpty();
    assertThat(survey.answers().get(0).list().text()).isEqualTo(live.entry + "\n");
  }
}
