package io.kbguard.cluster.guard;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;

/** Reads changes to a Cluster's spec. */
final class ClusterCases {
  private final Ensembles ensembles;
  private final Started started;

  ClusterCases(Api api, Ensembles ensembles) {
    this.ensembles = ensembles;
    started = new Started(api);
  }

  /** Whether an update changes the spec, and is not the manager's for a started request. */
  static boolean needsVerdict(AdmissionRequest review, BooleanSupplier byManager) {
    JsonNode before = review.oldObject();
    JsonNode after = review.object();
    return !Api.isDeleting(after)
        && !before.path("spec").equals(after.path("spec"))
        && ((Started.names(before).isEmpty() && Started.names(after).isEmpty())
            || !byManager.getAsBoolean());
  }

  static List<Change> changes(AdmissionRequest review, List<Ensemble> ensembles) {
    return Change.of(
        ensembles,
        ensemble ->
            Specs.of(review.oldObject(), ensemble)
                .flatMap(
                    old ->
                        Specs.of(review.object(), ensemble)
                            .map(next -> Specs.plan(ensemble, old, next)))
                .stream());
  }

  Optional<Case> update(AdmissionRequest review, BooleanSupplier byManager) {
    List<Change> changes =
        needsVerdict(review, byManager)
            ? changes(review, ensembles.of(review.oldObject()))
            : List.of();
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    JsonNode cluster = review.object();
    Case update =
        Case.applied(
            review, cluster, Case.Guarded.cluster(Api.nameOf(cluster)), changes, Ruling.SAFE);
    return Optional.of(
        byManager.getAsBoolean()
            ? update.overriddenBy(
                ledgers -> started.waiver(cluster, changes.get(0).ensemble(), ledgers))
            : update);
  }
}
