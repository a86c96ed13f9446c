package io.kbguard.ensemble.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperHealthTest {
  private static final Duration TIME = Duration.ofSeconds(60);
  private static final ZooKeeperHealth PLAIN = new ZooKeeperHealth(Optional.empty());

  @TempDir private Path folder;

  @Test
  void readsAStaticListWithAnObserverFromItsZnodeWhenOnlySrvrIsAllowed() throws Exception {
    String settings = "4lw.commands.whitelist=srvr\nserver.7=zk-7.live.test:1:2:observer\n";
    try (LiveServer live = new LiveServer(folder, 0, settings)) {
      Snapshot quorum = PLAIN.ask(List.of(new Endpoint("zk-9", "", 2181), endpoint(live)), TIME);

      assertThat(quorum.status()).isEqualTo(Snapshot.Status.LED);
      assertThat(quorum.members())
          .extracting(MemberStatus::name, MemberStatus::id, MemberStatus::vote, MemberStatus::state)
          .containsExactly(
              tuple("zk-9", "", Vote.UNLISTED, State.DOWN),
              tuple("zk-0", "0", Vote.VOTER, State.SERVING),
              tuple("zk-7.live.test", "7", Vote.NON_VOTER, State.DOWN));
      assertThat(PLAIN.exists(List.of(endpoint(live)), "/zookeeper", TIME)).contains(true);
      assertThat(PLAIN.exists(List.of(endpoint(live)), "/other", TIME)).contains(false);
    }
  }

  @Test
  void takesAStandaloneServerForOneVoterAndLeavesNoSession() throws Exception {
    try (LiveServer live =
        new LiveServer(folder, 0, "standaloneEnabled=true\n4lw.commands.whitelist=*\n")) {
      assertLoneVoter(PLAIN.ask(List.of(endpoint(live)), TIME));
      assertThat(live.word("mntr")).contains("standalone", "zk_global_sessions\t0");
    }
  }

  @Test
  void provesTheQuorumOfServersThatRequireALogin() throws Exception {
    try (LiveServer live =
        new LiveServer(folder, 0, "enforce.auth.enabled=true\nenforce.auth.schemes=digest\n")) {
      assertLoneVoter(PLAIN.ask(List.of(endpoint(live)), TIME));
      assertThat(PLAIN.exists(List.of(endpoint(live)), "/zookeeper", TIME)).isEmpty();
    }
  }

  @Test
  void dialsATlsPortByAnAddressThatTheCertificateLacks() throws Exception {
    KeyFiles own = KeyFiles.create(folder.resolve("own"), "dns:" + LiveServer.HOST);
    KeyFiles foreign = KeyFiles.create(folder.resolve("foreign"), "dns:" + LiveServer.HOST);
    try (LiveServer live = new LiveServer(folder.resolve("server"), 0, own.serverSettings())) {
      List<Endpoint> endpoints = List.of(endpoint(live));

      assertLoneVoter(new ZooKeeperHealth(Optional.of(own.tls())).ask(endpoints, TIME));
      for (ZooKeeperHealth wrong :
          List.of(PLAIN, new ZooKeeperHealth(Optional.of(foreign.tls())))) {
        MemberStatus member = wrong.ask(endpoints, TIME).members().get(0);
        assertThat(member.state()).isEqualTo(State.SILENT);
        assertThat(member.detail()).contains("TLS");
      }
    }
  }

  private static Endpoint endpoint(LiveServer live) {
    return new Endpoint("zk-0", "127.0.0.1", live.port);
  }

  private static void assertLoneVoter(Snapshot quorum) {
    assertThat(quorum.members())
        .extracting(
            MemberStatus::name, MemberStatus::leads, MemberStatus::vote, MemberStatus::state)
        .containsExactly(tuple("zk-0", true, Vote.VOTER, State.SERVING));
    assertThat(quorum.status()).isEqualTo(Snapshot.Status.LED);
  }
}
