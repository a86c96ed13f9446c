package io.kbguard.cluster.guard;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.safety.Plan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads changes to a Cluster's spec, and to the scale of one of its InstanceSets. */
final class ClusterCases {
  private final Api api;
  private final Ensembles ensembles;
  private final Started started;

  ClusterCases(Api api, Ensembles ensembles) {
    this.api = api;
    this.ensembles = ensembles;
    started = new Started(api);
  }

  Optional<Case> update(Request review, boolean byManager) {
    JsonNode before = review.oldObject();
    JsonNode after = review.object();
    boolean forRequest =
        byManager && !(Started.names(before).isEmpty() && Started.names(after).isEmpty());
    if (forRequest || Api.isDeleting(after) || before.path("spec").equals(after.path("spec"))) {
      return Optional.empty();
    }
    List<Change> changes =
        Change.of(
            ensembles.of(before),
            ensemble ->
                Specs.of(before, ensemble)
                    .flatMap(
                        old ->
                            Specs.of(after, ensemble).map(next -> Specs.plan(ensemble, old, next)))
                    .stream());
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    Case.Waiver waiver =
        byManager ? started.waiver(after, changes.get(0).ensemble()) : Case.Waiver.setBy(review);
    return Optional.of(
        new Case(
            after,
            Case.Guarded.cluster(Api.nameOf(after)),
            Case.Moment.APPLIED,
            changes,
            Ruling.SAFE,
            () -> waiver));
  }

  /** Pods that are scaled away behind the Component's back lose their volumes, and stay listed. */
  Optional<Case> scale(Request review) {
    return api.get(Api.WORKLOADS, review.namespace(), review.name())
        .map(
            workload -> {
              String cluster = Kinds.label(workload, Kinds.CLUSTER_LABEL);
              JsonNode spec =
                  Kinds.copyOf(workload.path("spec"))
                      .put("replicas", review.object().at("/spec/replicas").asInt(0));
              Set<String> kept = Set.copyOf(new Workload(workload).podNames(spec));
              List<Change> changes =
                  Change.of(
                      ensembles.named(review.namespace(), cluster, List.of(review.name())),
                      ensemble ->
                          Stream.of(
                              Plan.of("scale-in of the InstanceSet", Plan.Kind.ROUTINE)
                                  .wiping(
                                      ensemble.wanted().stream()
                                          .filter(pod -> !kept.contains(pod))
                                          .toList())));
              return new Case(
                  workload,
                  Case.Guarded.cluster(cluster),
                  Case.Moment.APPLIED,
                  changes,
                  Ruling.SAFE,
                  () -> Case.Waiver.askedOn(workload));
            })
        .filter(found -> !found.changes().isEmpty());
  }
}
