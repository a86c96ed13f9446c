package io.kbguard.cluster.plan;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.OverrideAnnotation;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Reads the requests that take one pod down: an eviction, or a step of a roll. */
public final class PodRequestReader {
  private final Api api;
  private final EnsembleReader ensembles;
  private final StartedOverrides started;

  public PodRequestReader(Api api, EnsembleReader ensembles) {
    this.api = api;
    this.ensembles = ensembles;
    started = new StartedOverrides(api);
  }

  /** Every member's name ends in its ordinal, so most other pods pass without any read. */
  public static boolean mayBeMember(String pod) {
    return pod.matches(".*-[0-9]+");
  }

  /** Whether a write deletes the pod, or restarts one container or any by changing its image. */
  public static boolean restarts(AdmissionRequest review, String container) {
    return review.subResource().isEmpty()
        && review.oldObject().isObject()
        && (review.operation().equals("DELETE")
            || !Pods.images(review.oldObject(), container)
                .equals(Pods.images(review.object(), container)));
  }

  Optional<Disruption> eviction(AdmissionRequest review) {
    return Optional.of(review.name())
        .filter(PodRequestReader::mayBeMember)
        .flatMap(name -> api.get(Api.PODS, review.namespace(), name))
        .flatMap(this::eviction);
  }

  /** Reads the eviction of a pod that has just been read. Returns nothing if no guard judges it. */
  public Optional<Disruption> eviction(JsonNode pod) {
    return Optional.of(pod)
        .filter(each -> mayBeMember(Api.nameOf(each)))
        .flatMap(this::atRisk)
        .flatMap(ensemble -> going(pod, ensemble, Plan.Kind.EVICTION));
  }

  /** Reads a controller's deletion of a pod, or its change of the engine's image. */
  Optional<Disruption> step(AdmissionRequest review) {
    JsonNode pod = review.oldObject();
    return atRisk(pod)
        .filter(ensemble -> restarts(review, ensemble.profile().container()))
        .filter(ensemble -> !ensemble.awaitsPostProvision())
        .flatMap(ensemble -> going(pod, ensemble, Plan.Kind.STEP));
  }

  /** Reads a write that puts an override on a pod. */
  public Optional<Disruption> annotation(AdmissionRequest review) {
    return OverrideAnnotation.setBy(review)
        .flatMap(reason -> ensembles.ofPod(review.object()))
        .flatMap(ensemble -> Disruption.annotated(review, ensemble));
  }

  /** Returns a running pod's ensemble, unless the pod is being scaled in, stopped or torn down. */
  private Optional<Ensemble> atRisk(JsonNode pod) {
    return Optional.of(pod)
        .filter(each -> Pods.isRunning(each) && !Api.isDeleting(each))
        .flatMap(ensembles::ofPod)
        .filter(ensemble -> ensemble.protects(Api.nameOf(pod)));
  }

  private Optional<Disruption> going(JsonNode pod, Ensemble ensemble, Plan.Kind kind) {
    Optional<JsonNode> cluster =
        ensemble.profile().operator().isPresent()
            ? Optional.of(ensemble.owner())
            : api.get(ResourceTypes.CLUSTERS, ensemble.namespace(), ensemble.cluster());
    JsonNode spec =
        cluster
            .flatMap(each -> ClusterSpecs.of(each, ensemble))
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
        new Disruption(
            pod,
            Disruption.GuardedObject.of(ensemble),
            Disruption.Moment.POD,
            List.of(new EnsemblePlan(ensemble, plan)),
            Verdict.SAFE,
            ledgers ->
                step
                    ? overrideOfRoll(cluster.get(), ensemble, name, ledgers)
                    : Disruption.GuardOverride.storedOn(pod, ledgers, false),
            List.of()));
  }

  private Optional<Disruption.GuardOverride> overrideOfRoll(
      JsonNode cluster, Ensemble ensemble, String pod, List<Ledger> ledgers) {
    return ledgers.stream().allMatch(ledger -> ledger.waives(ensemble, pod, cluster, Instant.now()))
        ? Optional.of(new Disruption.GuardOverride("an overridden update of the Cluster", true))
        : started.find(cluster, ensemble, ledgers);
  }
}
