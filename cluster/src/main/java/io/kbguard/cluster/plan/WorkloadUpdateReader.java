package io.kbguard.cluster.plan;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads changes of size that are made past the Cluster, on a Component or on its InstanceSet. */
public final class WorkloadUpdateReader {
  private final Api api;
  private final EnsembleReader ensembles;

  WorkloadUpdateReader(Api api, EnsembleReader ensembles) {
    this.api = api;
    this.ensembles = ensembles;
  }

  Optional<Disruption> update(AdmissionRequest review) {
    Optional<JsonNode> stored =
        isScale(review)
            ? api.get(Api.WORKLOADS, review.namespace(), review.name())
            : Optional.of(review.oldObject());
    return stored
        .map(object -> KubeBlocksMetadata.label(object, KubeBlocksMetadata.CLUSTER_LABEL))
        .flatMap(cluster -> ensembles.named(review.namespace(), cluster, review.name()))
        .flatMap(ensemble -> read(review, ensemble));
  }

  private Optional<Disruption> read(AdmissionRequest review, Ensemble ensemble) {
    List<EnsemblePlan> plans = plans(review, ensemble);
    if (plans.isEmpty() || restatesOwner(review, ensemble)) {
      return isComponent(review) ? Optional.empty() : Disruption.annotated(review, ensemble);
    }
    JsonNode subject = isScale(review) ? ensemble.workload() : review.object();
    Disruption update =
        Disruption.applied(
            review, subject, Disruption.GuardedObject.of(ensemble), plans, Verdict.SAFE);
    return Optional.of(
        isScale(review)
            ? update.overriddenBy(
                ledgers -> Disruption.GuardOverride.storedOn(subject, ledgers, false))
            : update);
  }

  /** Pods that are scaled away behind the Component's back lose their volumes, and stay listed. */
  public static List<EnsemblePlan> plans(AdmissionRequest review, Ensemble ensemble) {
    if (isComponent(review)) {
      Plan plan =
          ClusterSpecs.plan(ensemble, review.oldObject().path("spec"), specAfter(review, ensemble));
      return EnsemblePlan.of(List.of(ensemble), each -> Stream.of(plan.scalingOnly()));
    }
    Plan plan =
        ClusterSpecs.plan(ensemble, ensemble.workload().path("spec"), specAfter(review, ensemble));
    return EnsemblePlan.of(
        ensemble.owner().at("/spec/stop").asBoolean(false) ? List.of() : List.of(ensemble),
        each ->
            Stream.of(
                Plan.of(plan.action() + " of the InstanceSet", Plan.Kind.ROUTINE)
                    .wiping(plan.leave())
                    .adding(plan.join())));
  }

  /** What the Cluster or the Component asks for already was judged there. */
  private boolean restatesOwner(AdmissionRequest review, Ensemble ensemble) {
    Optional<? extends JsonNode> asked =
        isComponent(review)
            ? api.get(ResourceTypes.CLUSTERS, ensemble.namespace(), ensemble.cluster())
                .flatMap(cluster -> ClusterSpecs.of(cluster, ensemble))
            : Optional.of(ensemble.owner().path("spec"));
    Set<String> next = Set.copyOf(ensemble.podsUnder(specAfter(review, ensemble)));
    return asked.filter(spec -> Set.copyOf(ensemble.podsUnder(spec)).equals(next)).isPresent();
  }

  private static JsonNode specAfter(AdmissionRequest review, Ensemble ensemble) {
    return isScale(review)
        ? JsonFields.copyOf(ensemble.workload().path("spec"))
            .put("replicas", review.object().at("/spec/replicas").asInt(0))
        : review.object().path("spec");
  }

  private static boolean isScale(AdmissionRequest review) {
    return review.subResource().equals("scale");
  }

  private static boolean isComponent(AdmissionRequest review) {
    return review.resource().equals("components");
  }
}
