package io.kbguard.engines.zookeeper.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kbguard.engines.zookeeper.KeyFiles;
import io.kbguard.engines.zookeeper.LiveServer;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.Tls;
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

class ZooKeeperProbeTest {
  private static final Duration TIME = Duration.ofSeconds(60);

  @TempDir private Path folder;

  @Test
  void readsAStaticListWithAnObserverFromItsZnodeWhenOnlySrvrIsAllowed() throws Exception {
    String settings = "4lw.commands.whitelist=srvr\nserver.7=zk-7.live.test:1:2:observer\n";
    try (LiveServer live = new LiveServer(folder, 0, settings)) {
      Snapshot quorum =
          ask(List.of(new Endpoint("zk-9", "", 2181), endpoint(live)), Optional.empty());

      assertThat(quorum.status()).isEqualTo(Snapshot.Status.LED);
      assertThat(quorum.members())
          .extracting(MemberStatus::name, MemberStatus::id, MemberStatus::vote, MemberStatus::state)
          .containsExactly(
              tuple("zk-9", "", Vote.UNLISTED, State.DOWN),
              tuple("zk-0", "0", Vote.VOTER, State.SERVING),
              tuple("zk-7.live.test", "7", Vote.NON_VOTER, State.DOWN));
      assertThat(
              ZooKeeperProbe.exists(ProbeRequest.of(List.of(endpoint(live)), TIME), "/zookeeper"))
          .contains(true);
      assertThat(ZooKeeperProbe.exists(ProbeRequest.of(List.of(endpoint(live)), TIME), "/other"))
          .contains(false);
    }
  }

  @Test
  void takesAStandaloneServerForOneVoterAndLeavesNoSession() throws Exception {
    try (LiveServer live =
        new LiveServer(folder, 0, "standaloneEnabled=true\n4lw.commands.whitelist=*\n")) {
      assertLoneVoter(ask(List.of(endpoint(live)), Optional.empty()));
      assertThat(live.word("mntr")).contains("standalone", "zk_global_sessions\t0");
    }
  }

  @Test
  void provesTheQuorumOfServersThatRequireALogin() throws Exception {
    try (LiveServer live =
        new LiveServer(folder, 0, "enforce.auth.enabled=true\nenforce.auth.schemes=digest\n")) {
      assertLoneVoter(ask(List.of(endpoint(live)), Optional.empty()));
      assertThat(
              ZooKeeperProbe.exists(ProbeRequest.of(List.of(endpoint(live)), TIME), "/zookeeper"))
          .isEmpty();
    }
  }

  @Test
  void dialsATlsPortByAnAddressThatTheCertificateLacks() throws Exception {
    KeyFiles own = KeyFiles.create(folder.resolve("own"), "dns:" + LiveServer.HOST);
    KeyFiles foreign = KeyFiles.create(folder.resolve("foreign"), "dns:" + LiveServer.HOST);
    try (LiveServer live = new LiveServer(folder.resolve("server"), 0, own.serverSettings())) {
      List<Endpoint> endpoints = List.of(endpoint(live));

      assertLoneVoter(ask(endpoints, Optional.of(own.tls())));
      for (Optional<Tls> wrong : List.of(Optional.<Tls>empty(), Optional.of(foreign.tls()))) {
        MemberStatus member = ask(endpoints, wrong).members().get(0);
        assertThat(member.state()).isEqualTo(State.SILENT);
        assertThat(member.detail()).contains("TLS");
      }
    }
  }

  private static Snapshot ask(List<Endpoint> members, Optional<Tls> tls)
      throws InterruptedException {
    return ZooKeeperProbe.ask(
        ProbeRequest.of(
            members.stream().map(each -> each.with(tls, Optional.empty())).toList(), TIME));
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
