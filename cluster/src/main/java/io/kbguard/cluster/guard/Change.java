package io.kbguard.cluster.guard;

import io.kbguard.ensemble.safety.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A plan for one ensemble. */
record Change(Ensemble ensemble, Plan plan) {
  /**
   * Returns the changes that do anything to an ensemble with something to lose. One that is stopped
   * can still lose members, when it is started.
   */
  static List<Change> of(List<Ensemble> ensembles, Function<Ensemble, Stream<Plan>> plans) {
    return ensembles.stream()
        .filter(ensemble -> !ensemble.isDeleting() && ensemble.isReplicated())
        .flatMap(
            ensemble ->
                plans
                    .apply(ensemble)
                    .map(plan -> ensemble.isStopped() ? plan.scalingOnly() : plan)
                    .map(plan -> new Change(ensemble, plan)))
        .filter(change -> !change.plan().isEmpty())
        .toList();
  }

  static List<Ensemble> ensemblesOf(List<Change> changes) {
    Set<String> names = new HashSet<>();
    return changes.stream()
        .map(Change::ensemble)
        .filter(ensemble -> names.add(ensemble.name()))
        .toList();
  }

  static Stream<Plan> plansFor(Ensemble ensemble, List<Change> changes) {
    return changes.stream()
        .filter(change -> change.ensemble().name().equals(ensemble.name()))
        .map(Change::plan);
  }
}
