package io.kbguard.engines.rabbitmq;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.OptionalInt;

/**
 * Stands for the other questions while a node hangs. Until the others give up on it, which takes
 * about a minute, each of them waits for it before it tells anything of the cluster.
 */
record HangingNode() implements SafetyQuestion {
  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return OptionalInt.of(0);
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    boolean harmless =
        plan.join().isEmpty()
            && status
                .where(each -> plan.destroys(each) || (plan.stops(each) && each.serves()))
                .isEmpty();
    return harmless
        ? Verdict.SAFE
        : Explanations.unlessCure(
            Explanations.shortOf(
                status.where(each -> !each.serves()),
                DenialReason.SILENT,
                plan.action() + " cannot be judged while the nodes wait for one that hangs",
                ""),
            plan,
            status);
  }
}
