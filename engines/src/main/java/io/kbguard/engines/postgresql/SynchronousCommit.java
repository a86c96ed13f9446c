package io.kbguard.engines.postgresql;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Set;

/**
 * Would commits go on? The leader holds each one until a synchronous standby has it.
 *
 * @param awaited the standbys that the leader waits for now
 * @param eligible those that it could wait for
 * @param strict whether it waits for ever if there is none
 */
record SynchronousCommit(Set<String> awaited, Set<String> eligible, boolean strict)
    implements SafetyQuestion {
  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    List<MemberStatus> taken = status.named(awaited).stream().filter(plan::stops).toList();
    List<MemberStatus> staying =
        status.named(eligible).stream()
            .filter(each -> status.isSound(each) && !plan.destroys(each))
            .toList();
    long stopping = staying.stream().filter(plan::stops).count();
    boolean touches = !taken.isEmpty() || (!awaited.isEmpty() && stopping > 0);
    if (!touches || staying.size() > Math.min(plan.atOnce(), stopping)) {
      return Verdict.SAFE;
    }
    if (!strict) {
      return Verdict.warn(
          plan.action() + " holds up commits until Patroni gives up its synchronous standby");
    }
    List<MemberStatus> out =
        status.where(each -> !status.isSound(each) && !status.neverJoined(each));
    // A roll brings the standby back at once, and a pair could never be updated otherwise.
    boolean rolls = plan.kind() == Plan.Kind.STEP || plan.released().isEmpty();
    if (rolls && out.isEmpty() && eligible.size() == 1) {
      return Verdict.warn(
          plan.action() + " blocks commits for a while, which cannot be avoided with one standby");
    }
    Verdict denial =
        Explanations.shortOf(
            out,
            DenialReason.BLOCKED_COMMITS,
            plan.action() + " would block every commit, since no synchronous standby would be left",
            "Add a replica first, or turn synchronous_mode_strict off");
    return Explanations.unlessCure(denial, plan, status);
  }
}
