package io.kbguard.cluster.guard;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.safety.Plan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads changes of size that are made past the Cluster, on a Component or on its InstanceSet. */
final class WorkloadCases {
  private final Api api;
  private final Ensembles ensembles;

  WorkloadCases(Api api, Ensembles ensembles) {
    this.api = api;
    this.ensembles = ensembles;
  }

  Optional<Case> update(AdmissionRequest review) {
    Optional<JsonNode> stored =
        isScale(review)
            ? api.get(Api.WORKLOADS, review.namespace(), review.name())
            : Optional.of(review.oldObject());
    return stored.stream()
        .map(object -> Kinds.label(object, Kinds.CLUSTER_LABEL))
        .flatMap(
            cluster ->
                ensembles.named(review.namespace(), cluster, List.of(review.name())).stream())
        .findFirst()
        .flatMap(ensemble -> read(review, ensemble));
  }

  private Optional<Case> read(AdmissionRequest review, Ensemble ensemble) {
    List<Change> changes = changes(review, ensemble);
    if (changes.isEmpty() || restatesOwner(review, ensemble)) {
      return isComponent(review) ? Optional.empty() : Case.annotated(review, ensemble);
    }
    JsonNode subject = isScale(review) ? ensemble.workload() : review.object();
    Case update = Case.applied(review, subject, Case.Guarded.of(ensemble), changes, Ruling.SAFE);
    return Optional.of(
        isScale(review)
            ? update.overriddenBy(ledgers -> Case.Waiver.storedOn(subject, ledgers, false))
            : update);
  }

  /** Pods that are scaled away behind the Component's back lose their volumes, and stay listed. */
  static List<Change> changes(AdmissionRequest review, Ensemble ensemble) {
    if (isComponent(review)) {
      Plan plan =
          Specs.plan(ensemble, review.oldObject().path("spec"), specAfter(review, ensemble));
      return Change.of(List.of(ensemble), each -> Stream.of(plan.scalingOnly()));
    }
    Plan plan = Specs.plan(ensemble, ensemble.workload().path("spec"), specAfter(review, ensemble));
    return Change.of(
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
            ? api.get(Kinds.CLUSTERS, ensemble.namespace(), ensemble.cluster())
                .flatMap(cluster -> Specs.of(cluster, ensemble))
            : Optional.of(ensemble.owner().path("spec"));
    Set<String> next = Set.copyOf(ensemble.podsUnder(specAfter(review, ensemble)));
    return asked.filter(spec -> Set.copyOf(ensemble.podsUnder(spec)).equals(next)).isPresent();
  }

  private static JsonNode specAfter(AdmissionRequest review, Ensemble ensemble) {
    return isScale(review)
        ? Kinds.copyOf(ensemble.workload().path("spec"))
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
