package io.kbguard.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;

/** What must hold for a snapshot, whatever the replies were. */
public final class Verdicts {
  private Verdicts() {}

  /** Each endpoint has its member, and each kind of plan gets a verdict. */
  public static void follow(Snapshot snapshot, List<Endpoint> endpoints) {
    List<String> names = endpoints.stream().map(Endpoint::name).toList();
    assertThat(snapshot.members()).map(MemberStatus::name).startsWith(names.toArray(String[]::new));
    MembershipPolicy membership = new MembershipPolicy(MembershipPolicy.Growth.VOTES_FIRST, true);
    EnsembleStatus status =
        EnsembleStatus.of(UnknownEngine.INSTANCE, snapshot, membership, Duration.ofMinutes(1));
    List<String> first = names.subList(0, 1);
    assertThat(status.failuresTolerated().orElseThrow()).isGreaterThanOrEqualTo(-1);
    for (Plan plan :
        List.of(
            Plan.of("restart", Plan.Kind.ROUTINE).stopping(names, 1),
            Plan.of("eviction", Plan.Kind.EVICTION).stopping(first, 1),
            Plan.of("scale-in", Plan.Kind.ROUTINE).removing(first),
            Plan.of("scale-out", Plan.Kind.ROUTINE).adding(List.of("new")),
            Plan.of("rebuild", Plan.Kind.REBUILD).wiping(first),
            Plan.of("switchover", Plan.Kind.SWITCHOVER).promoting(first.get(0)))) {
      Safety.judge(status, plan)
          .denial()
          .ifPresent(denial -> assertThat(denial.finding()).isNotBlank());
    }
  }
}
