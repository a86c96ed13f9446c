package io.kbguard.engines.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What HDFS refuses beyond the shared safety questions. */
class HdfsVerdictsTest {
  private static final Plan ADD = Plan.of("scale-out", Plan.Kind.ROUTINE).adding(Set.of("d"));
  private static final Plan REMOVE = Plan.of("scale-in", Plan.Kind.ROUTINE).removing(Set.of("c"));
  private static final Plan EVICT =
      Plan.of("eviction", Plan.Kind.EVICTION).stopping(Set.of("a"), 1);

  private static Optional<String> reason(Engine engine, SafetyQuestion question, Plan plan) {
    List<MemberStatus> members =
        Stream.of("a", "b", "c")
            .map(
                name ->
                    MemberStatus.unheard(
                        name, "", MemberStatus.Vote.VOTER, MemberStatus.State.SERVING, ""))
            .toList();
    EnsembleStatus status =
        EnsembleStatus.of(
            engine,
            Snapshot.of(members, Snapshot.Status.LED, "", question),
            new MembershipPolicy(MembershipPolicy.Growth.VOTES_FIRST, true),
            Duration.ofMinutes(1));
    return Safety.judge(status, plan).denial().map(denial -> denial.reason().id());
  }

  @Test
  void journalNodesRestartButNeverChangeTheirMembers() {
    Engine journalNodes = new JournalNodeEngine();

    assertThat(reason(journalNodes, new Majority(), ADD)).hasValue("fixed-members");
    assertThat(reason(journalNodes, new Majority(), REMOVE)).hasValue("fixed-members");
    assertThat(reason(journalNodes, new Majority(), EVICT)).isEmpty();
  }

  @Test
  void noDataNodeLeavesInSafeMode() {
    assertThat(reason(new DataNodeEngine(), new SafeMode(true), REMOVE)).hasValue("safe-mode");
    assertThat(reason(new DataNodeEngine(), new SafeMode(false), REMOVE)).isEmpty();
    assertThat(reason(new DataNodeEngine(), new SafeMode(true), ADD)).isEmpty();
  }

  @Test
  void withoutAnActiveNameNodeDataNodesMayOnlyBeAdded() {
    assertThat(reason(new DataNodeEngine(), new NoActiveNameNode(), REMOVE)).hasValue("no-quorum");
    assertThat(reason(new DataNodeEngine(), new NoActiveNameNode(), EVICT)).hasValue("no-quorum");
    assertThat(reason(new DataNodeEngine(), new NoActiveNameNode(), ADD)).isEmpty();
  }
}
