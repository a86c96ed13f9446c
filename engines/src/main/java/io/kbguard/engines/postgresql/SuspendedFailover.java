package io.kbguard.engines.postgresql;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.OptionalInt;

/**
 * Would Patroni promote a replica at all? While it is paused it promotes none, and does not even
 * start PostgreSQL again in a new pod.
 *
 * @param cause why it would not, as a phrase; empty if it would
 */
record SuspendedFailover(String cause, String advice) implements SafetyQuestion {
  static final SuspendedFailover NONE = new SuspendedFailover("", "");

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return cause.isEmpty() ? OptionalInt.empty() : OptionalInt.of(0);
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    if (cause.isEmpty() || status.where(each -> each.leads() && plan.stops(each)).isEmpty()) {
      return Verdict.SAFE;
    }
    Verdict denial =
        Verdict.deny(
            DenialReason.NO_FAILOVER,
            "%s would leave no leader: %s, so nothing would be promoted"
                .formatted(plan.action(), cause),
            advice);
    return plan.released().isEmpty() ? Explanations.unlessCure(denial, plan, status) : denial;
  }
}
