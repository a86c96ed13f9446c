package io.kbguard.cluster.guard;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.safety.Plan;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Reads the requests that take one pod down: an eviction, or a step of a roll. */
final class PodCases {
  private final Api api;
  private final Ensembles ensembles;
  private final Started started;

  PodCases(Api api, Ensembles ensembles) {
    this.api = api;
    this.ensembles = ensembles;
    started = new Started(api);
  }

  /** Every member's name ends in its ordinal, so most other pods pass without any read. */
  static boolean mayBeMember(String pod) {
    return pod.matches(".*-[0-9]+");
  }

  /** Whether a write deletes the pod, or restarts one container or any by changing its image. */
  static boolean restarts(AdmissionRequest review, String container) {
    return review.subResource().isEmpty()
        && review.oldObject().isObject()
        && (review.operation().equals("DELETE")
            || !Pods.images(review.oldObject(), container)
                .equals(Pods.images(review.object(), container)));
  }

  Optional<Case> eviction(AdmissionRequest review) {
    return Optional.of(review.name())
        .filter(PodCases::mayBeMember)
        .flatMap(name -> api.get(Api.PODS, review.namespace(), name))
        .flatMap(pod -> atRisk(pod).flatMap(ensemble -> going(pod, ensemble, Plan.Kind.EVICTION)));
  }

  /** Reads a controller's deletion of a pod, or its change of the engine's image. */
  Optional<Case> step(AdmissionRequest review) {
    JsonNode pod = review.oldObject();
    return atRisk(pod)
        .filter(ensemble -> restarts(review, ensemble.profile().container()))
        .flatMap(ensemble -> going(pod, ensemble, Plan.Kind.STEP));
  }

  /** Reads a write that puts an override on a pod. */
  Optional<Case> annotation(AdmissionRequest review) {
    return OverrideAnnotation.setBy(review)
        .flatMap(reason -> ensembleOf(review.object()))
        .flatMap(ensemble -> Case.annotated(review, ensemble));
  }

  private Optional<Ensemble> ensembleOf(JsonNode pod) {
    String namespace = Api.namespaceOf(pod);
    return Workload.ownerOf(pod)
        .flatMap(
            owner ->
                ensembles
                    .named(namespace, Kinds.label(pod, Kinds.CLUSTER_LABEL), List.of(owner))
                    .stream()
                    .findFirst())
        .or(
            () ->
                PravegaEnsembles.ownerOf(pod)
                    .flatMap(owner -> new PravegaEnsembles(api).named(namespace, owner)));
  }

  /** Returns a running pod's ensemble, unless the pod is being scaled in, stopped or torn down. */
  private Optional<Ensemble> atRisk(JsonNode pod) {
    return Optional.of(pod)
        .filter(each -> Pods.isRunning(each) && !Api.isDeleting(each))
        .flatMap(this::ensembleOf)
        .filter(ensemble -> ensemble.protects(Api.nameOf(pod)));
  }

  private Optional<Case> going(JsonNode pod, Ensemble ensemble, Plan.Kind kind) {
    Optional<JsonNode> cluster =
        PravegaEnsembles.isOne(ensemble)
            ? Optional.of(ensemble.owner())
            : api.get(Kinds.CLUSTERS, ensemble.namespace(), ensemble.cluster());
    JsonNode spec =
        cluster
            .flatMap(each -> Specs.of(each, ensemble))
            .orElseGet(JsonNodeFactory.instance::objectNode);
    if (cluster.isEmpty() || Api.isDeleting(cluster.get()) || spec.path("stop").asBoolean(false)) {
      return Optional.empty();
    }
    String name = Api.nameOf(pod);
    boolean step = kind == Plan.Kind.STEP;
    Plan plan =
        Plan.of((step ? "replacement of " : "eviction of ") + name, kind)
            .stopping(Set.of(name), step ? ensemble.rollsAtOnce(spec) : 1);
    return Optional.of(
        new Case(
            pod,
            Case.Guarded.of(ensemble),
            Case.Moment.POD,
            List.of(new Change(ensemble, plan)),
            Ruling.SAFE,
            ledgers ->
                step
                    ? waiverOfRoll(cluster.get(), ensemble, name, ledgers)
                    : Case.Waiver.storedOn(pod, ledgers, false),
            List.of()));
  }

  private Optional<Case.Waiver> waiverOfRoll(
      JsonNode cluster, Ensemble ensemble, String pod, List<Ledger> ledgers) {
    return ledgers.stream().allMatch(ledger -> ledger.waives(ensemble, pod, cluster, Instant.now()))
        ? Optional.of(new Case.Waiver("an overridden update of the Cluster", true))
        : started.waiver(cluster, ensemble, ledgers);
  }
}
