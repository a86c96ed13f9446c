package io.kbguard.cluster.plan;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.ensemble.safety.Plan;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A plan for one ensemble. */
public record EnsemblePlan(Ensemble ensemble, Plan plan) {
  /**
   * Returns the plans that do anything to an ensemble with something to lose. One that is stopped
   * can still lose members, when it is started.
   */
  public static List<EnsemblePlan> of(
      List<Ensemble> ensembles, Function<Ensemble, Stream<Plan>> plans) {
    return ensembles.stream()
        .filter(ensemble -> !ensemble.isDeleting() && ensemble.isReplicated())
        .flatMap(
            ensemble ->
                plans
                    .apply(ensemble)
                    .map(plan -> ensemble.isStopped() ? plan.scalingOnly() : plan)
                    .map(plan -> new EnsemblePlan(ensemble, plan)))
        .filter(change -> !change.plan().isEmpty())
        .toList();
  }
}
