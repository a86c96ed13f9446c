package io.kbguard.cluster.plan;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.component.StatefulSetOperator;
import io.kbguard.cluster.status.PodRoute;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Plan;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Reads a change of replicas in an object of another operator than KubeBlocks. */
public final class OperatorResizeReader {
  private final EnsembleReader ensembles;
  private final Duration probeTime;

  OperatorResizeReader(EnsembleReader ensembles, Duration probeTime) {
    this.ensembles = ensembles;
    this.probeTime = probeTime;
  }

  public static boolean resizes(AdmissionRequest review, StatefulSetOperator operator) {
    return review.oldObject().isObject()
        && replicas(review.object(), operator) != replicas(review.oldObject(), operator)
        && !Api.isDeleting(review.object());
  }

  Optional<Disruption> read(AdmissionRequest review) throws InterruptedException {
    Optional<StatefulSetOperator> operator =
        StatefulSetOperator.ofRequest(review).filter(each -> resizes(review, each));
    Optional<Ensemble> ensemble =
        operator.flatMap(each -> ensembles.runBy(each, review.namespace(), review.name()));
    return ensemble.isPresent()
        ? read(review, operator.orElseThrow(), ensemble.get())
        : Optional.empty();
  }

  private Optional<Disruption> read(
      AdmissionRequest review, StatefulSetOperator operator, Ensemble ensemble)
      throws InterruptedException {
    List<String> running = ensemble.wanted();
    List<String> next =
        ensemble.podsUnder(
            JsonNodeFactory.instance
                .objectNode()
                .put("replicas", replicas(review.object(), operator)));
    // A return to the StatefulSet's own size backs out of a change that is stuck.
    if (next.size() == running.size()) {
      return Optional.empty();
    }
    Plan plan =
        next.size() > running.size()
            ? Plan.of("scale-out", Plan.Kind.ROUTINE)
                .adding(next.subList(running.size(), next.size()))
            : Plan.of("scale-in", Plan.Kind.ROUTINE)
                .removing(running.subList(next.size(), running.size()));
    // The ensemble's own probe follows, within the same review.
    ProbeRequest members =
        ProbeRequest.of(PodRoute.DIRECT.to(ensemble, Set.of(), false), probeTime.dividedBy(2));
    return Optional.of(
        Disruption.applied(
            review,
            review.subResource().isEmpty() ? review.object() : ensemble.owner(),
            Disruption.GuardedObject.of(ensemble),
            List.of(new EnsemblePlan(ensemble, plan)),
            operator.beforeResize(ensemble, plan, members).about(ensemble.name())));
  }

  private static int replicas(JsonNode object, StatefulSetOperator operator) {
    int replicas = object.at("/spec/replicas").asInt(0);
    return replicas <= 0 ? operator.defaultReplicas() : replicas;
  }
}
