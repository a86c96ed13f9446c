package io.kbguard.engines.rabbitmq;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Map;
import java.util.OptionalInt;

/**
 * RabbitMQ's own check of whether a queue would lose its quorum with a node. It is live, while the
 * list of queues is some seconds old.
 *
 * @param queues for each member, how many queues that have members to spare when all is well
 */
record QuorumCritical(Map<String, Long> queues) implements SafetyQuestion {
  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return queues.values().stream().anyMatch(count -> count > 0)
        ? OptionalInt.of(0)
        : OptionalInt.empty();
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    Verdict verdict =
        status.where(each -> plan.stops(each) && queues.getOrDefault(each.name(), 0L) > 0).stream()
            .findFirst()
            .map(
                node ->
                    Verdict.deny(
                        DenialReason.REPLICATION,
                        "%s would cost %s the quorum, since RabbitMQ reports %s as quorum-critical"
                            .formatted(
                                plan.action(),
                                Explanations.count(queues.getOrDefault(node.name(), 0L), "queue"),
                                node.name()),
                        "Bring their other members back first"))
            .orElse(Verdict.SAFE);
    return plan.released().isEmpty() ? Explanations.unlessCure(verdict, plan, status) : verdict;
  }
}
