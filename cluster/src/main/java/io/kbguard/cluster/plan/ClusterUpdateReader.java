package io.kbguard.cluster.plan;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;

/** Reads changes to a Cluster's spec. */
public final class ClusterUpdateReader {
  private final EnsembleReader ensembles;
  private final StartedOverrides started;

  ClusterUpdateReader(Api api, EnsembleReader ensembles) {
    this.ensembles = ensembles;
    started = new StartedOverrides(api);
  }

  /** Whether an update changes the spec, and is not the manager's for a started request. */
  public static boolean needsVerdict(AdmissionRequest review, BooleanSupplier byManager) {
    JsonNode before = review.oldObject();
    JsonNode after = review.object();
    return !Api.isDeleting(after)
        && !before.path("spec").equals(after.path("spec"))
        && ((OpsRequests.startedOn(before).isEmpty() && OpsRequests.startedOn(after).isEmpty())
            || !byManager.getAsBoolean());
  }

  public static List<EnsemblePlan> plans(AdmissionRequest review, List<Ensemble> ensembles) {
    return EnsemblePlan.of(
        ensembles,
        ensemble ->
            ShardRemovals.of(
                ensemble,
                ensembles,
                ShardRemovals.entryIn(review.oldObject(), ensemble),
                ShardRemovals.entryIn(review.object(), ensemble))
                .or(() -> change(review, ensemble))
                .stream());
  }

  private static Optional<Plan> change(AdmissionRequest review, Ensemble ensemble) {
    return ClusterSpecs.of(review.oldObject(), ensemble)
        .flatMap(
            old ->
                ClusterSpecs.of(review.object(), ensemble)
                    .map(next -> ClusterSpecs.plan(ensemble, old, next)));
  }

  Optional<Disruption> update(AdmissionRequest review, BooleanSupplier byManager) {
    List<EnsemblePlan> plans =
        needsVerdict(review, byManager)
            ? plans(review, ensembles.of(review.oldObject()))
            : List.of();
    if (plans.isEmpty()) {
      return Optional.empty();
    }
    JsonNode cluster = review.object();
    Disruption update =
        Disruption.applied(
            review,
            cluster,
            Disruption.GuardedObject.cluster(Api.nameOf(cluster)),
            plans,
            Verdict.SAFE);
    return Optional.of(
        byManager.getAsBoolean()
            ? update.overriddenBy(
                ledgers -> started.find(cluster, plans.get(0).ensemble(), ledgers))
            : update);
  }
}
