package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.OptionalInt;

/**
 * Can a caught-up replica take over? A plan is safe if at every moment the primary stays, or a
 * replica that could replace it. The probe reports a replica as serving only if it has caught up,
 * and if something would promote it.
 *
 * @param noun what the engine calls one member
 */
public record Failover(String noun) implements SafetyQuestion {
  private static List<MemberStatus> joined(EnsembleStatus status) {
    return status.where(member -> !status.neverJoined(member));
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    int spare = (int) joined(status).stream().filter(status::isSound).count() - 1;
    return OptionalInt.of(status.snapshot().isLed() ? Math.max(0, spare) : -1);
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "no " + noun + " is active";
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    LeaderChecks checks = new LeaderChecks(status, plan, joined(status), 1, noun);
    if (checks.counted().isEmpty()) {
      return Verdict.SAFE;
    }
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return checks.switchover();
    }
    return checks
        .requireUndivided()
        .and(() -> removal(checks))
        .and(() -> checks.restart(together -> restart(checks, together)));
  }

  private Verdict removal(LeaderChecks checks) {
    List<MemberStatus> lost = checks.destroyed();
    if (lost.isEmpty()) {
      return Verdict.SAFE;
    }
    // In a rebuild, the new members join before the old ones leave.
    int joined = checks.plan().kind() == Plan.Kind.REBUILD ? checks.plan().join().size() : 0;
    int size = remaining(checks) + joined;
    if (size == 0) {
      return checks.lastMember();
    }
    Verdict verdict =
        lost.stream().noneMatch(MemberStatus::serves)
            ? checks.requireLeader(MemberStatus::serves)
            : checks
                .requireHealth()
                .and(
                    () ->
                        checks.staying() + joined > 0
                            ? Verdict.SAFE
                            : noSuccessor(
                                checks, size, "Add members first, or take fewer at once"));
    boolean shrinks = remaining(checks) < checks.counted().size();
    return verdict.and(() -> shrinks && size == 1 ? checks.noneToSpare(size) : Verdict.SAFE);
  }

  private Verdict restart(LeaderChecks checks, int together) {
    if (checks.staying() > together) {
      return Verdict.SAFE;
    }
    int size = remaining(checks);
    return size == 1 && checks.staying() == 1
        ? checks.unavoidableOutage(size)
        : noSuccessor(checks, size, "Lower instanceUpdateStrategy.rollingUpdate.maxUnavailable");
  }

  private static int remaining(LeaderChecks checks) {
    return checks.count(member -> !checks.plan().leave().contains(member.name()));
  }

  private Verdict noSuccessor(LeaderChecks checks, int size, String ifNoneIsSick) {
    return checks.tooFew(
        DenialReason.QUORUM, " would leave " + Explanations.tally(0, size, noun, 1), ifNoneIsSick);
  }
}
