package io.kbguard.cluster.plan;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.OverrideAnnotation;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads writes to OpsRequests and Rollouts. */
public final class OpsRequestReader {
  private final Api api;
  private final EnsembleReader ensembles;

  public OpsRequestReader(Api api, EnsembleReader ensembles) {
    this.api = api;
    this.ensembles = ensembles;
  }

  /** Returns the moment at which a write to a request must be judged, if it must. */
  public static Optional<Disruption.Moment> momentOf(AdmissionRequest review) {
    JsonNode request = review.object();
    JsonNode old = review.oldObject();
    if (OpsRequests.isCalledOff(request) || OpsRequests.isOver(old)) {
      return Optional.empty();
    }
    if (review.subResource().equals("status")) {
      return Optional.of(Disruption.Moment.STARTED)
          .filter(starts -> OpsRequests.waits(old) && OpsRequests.isUnderWay(request));
    }
    // An override that is added later needs the verb as much as one that came with the request.
    return Optional.of(Disruption.Moment.STORED)
        .filter(
            stores ->
                !old.isObject()
                    || !OpsRequests.effect(old).equals(OpsRequests.effect(request))
                    || OverrideAnnotation.setBy(review).isPresent());
  }

  public Optional<Disruption> read(AdmissionRequest review) {
    JsonNode request = review.object();
    return momentOf(review)
        .map(
            moment ->
                read(
                    request,
                    RequestPlans.hasPlans(request)
                        ? api.get(ResourceTypes.CLUSTERS, review.namespace(), clusterOf(request))
                        : Optional.empty(),
                    moment));
  }

  /** Reads a request for a Cluster that may not exist. */
  public Disruption read(JsonNode request, Optional<JsonNode> cluster, Disruption.Moment moment) {
    List<Ensemble> concerned =
        cluster.stream()
            .flatMap(each -> ensembles.of(each).stream())
            .filter(each -> RequestPlans.entriesFor(request, each).findAny().isPresent())
            .toList();
    return new Disruption(
        request,
        Disruption.GuardedObject.cluster(clusterOf(request)),
        moment,
        cluster.map(each -> RequestPlans.of(request, each, concerned)).orElse(List.of()),
        Verdict.warn(RequestPlans.warnings(request)),
        ledgers ->
            moment == Disruption.Moment.STARTED
                ? Disruption.GuardOverride.storedOn(request, ledgers, true)
                : OverrideAnnotation.on(request).map(Disruption.GuardOverride::asked),
        concerned);
  }

  private static String clusterOf(JsonNode request) {
    return request.at("/spec/clusterName").asString("");
  }
}
