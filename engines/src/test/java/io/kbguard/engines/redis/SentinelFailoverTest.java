package io.kbguard.engines.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.safety.Absences;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A primary and a replica, under three Sentinels that may share a node with them. */
class SentinelFailoverTest {
  private static final Plan EVICT_PRIMARY =
      Plan.of("eviction", Plan.Kind.EVICTION).stopping(Set.of("primary"), 1);

  private final EnsembleStatus status =
      EnsembleStatus.of(
          UnknownEngine.INSTANCE,
          Snapshot.of(
              List.of(server("primary", true), server("replica", false)),
              Snapshot.Status.LED,
              "",
              new Failover("server"),
              new SentinelFailover(3, 0, Set.of("s0", "s1", "s2"), 2)),
          new MembershipPolicy(MembershipPolicy.Growth.VOTES_FIRST, true),
          Duration.ZERO);

  private static MemberStatus server(String name, boolean leads) {
    return new MemberStatus(
        name,
        "",
        "",
        leads,
        MemberStatus.Vote.VOTER,
        MemberStatus.State.SERVING,
        OptionalLong.empty(),
        "");
  }

  @Test
  void primaryMayGoWithOneSentinel() {
    assertThat(Safety.judge(status.withGoing(Set.of("s0")), EVICT_PRIMARY).allowed()).isTrue();
    assertThat(Absences.outage(status, "the loss", Set.of("primary", "s0"))).isEmpty();
  }

  @Test
  void primaryMayNotGoWithTwoSentinels() {
    assertThat(
            Safety.judge(status.withGoing(Set.of("s0", "s1")), EVICT_PRIMARY)
                .denial()
                .orElseThrow()
                .advice())
        .isEqualTo("Retry when the Sentinels are back");
    assertThat(Absences.outage(status, "the loss", Set.of("primary", "s0", "s1")).orElseThrow())
        .contains("monitored by 1 of 3 Sentinels, 2 needed");
  }

  @Test
  void replicaMayGoWithEverySentinel() {
    assertThat(Absences.outage(status, "the loss", Set.of("replica", "s0", "s1", "s2"))).isEmpty();
  }
}
