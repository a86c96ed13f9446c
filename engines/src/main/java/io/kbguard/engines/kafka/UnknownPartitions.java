package io.kbguard.engines.kafka;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Set;

/** Stands for the partitions when the controllers have answered, and no broker has told of them. */
record UnknownPartitions(Set<String> brokers) implements SafetyQuestion {
  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    boolean touches =
        status.named(brokers).stream()
            .filter(each -> !status.unjoined().contains(each.name()))
            .anyMatch(each -> plan.destroys(each) || (plan.stops(each) && !status.isDead(each)));
    Verdict verdict =
        touches
            ? Verdict.deny(
                DenialReason.SILENT,
                plan.action()
                    + " cannot be judged, since no broker has told where the partitions lie",
                "Bring a broker back, or let kbguard reach one")
            : Verdict.SAFE;
    return plan.released().isEmpty() ? Explanations.unlessCure(verdict, plan, status) : verdict;
  }
}
