package io.kbguard.cluster.guard;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.safety.Judgement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Reads writes to OpsRequests and Rollouts. */
final class RequestCases {
  private static final Set<String> WAITING = Set.of("", "Pending");
  private static final Set<String> UNDER_WAY = Set.of("Creating", "Running");
  private static final Set<String> OVER =
      Set.of("Succeed", "Failed", "Cancelled", "Cancelling", "Aborted");

  /** The fields that say when a request runs, and not what it does. */
  private static final List<String> SCHEDULING =
      List.of(
          "cancel",
          "force",
          "enqueueOnForce",
          "timeoutSeconds",
          "preConditionDeadlineSeconds",
          "ttlSecondsAfterSucceed",
          "ttlSecondsAfterUnsuccessfulCompletion");

  private final Api api;
  private final Ensembles ensembles;

  RequestCases(Api api, Ensembles ensembles) {
    this.api = api;
    this.ensembles = ensembles;
  }

  /** Returns the moment at which a write to a request must be judged, if it must. */
  static Optional<Case.Moment> momentOf(AdmissionRequest review) {
    JsonNode request = review.object();
    JsonNode old = review.oldObject();
    if (isCalledOff(request) || OVER.contains(phase(old))) {
      return Optional.empty();
    }
    if (review.subResource().equals("status")) {
      return Optional.of(Case.Moment.STARTED)
          .filter(starts -> waits(old) && UNDER_WAY.contains(phase(request)));
    }
    // An override that is added later needs the verb as much as one that came with the request.
    return Optional.of(Case.Moment.STORED)
        .filter(
            stores ->
                !old.isObject()
                    || !effect(old).equals(effect(request))
                    || OverrideAnnotation.setBy(review).isPresent());
  }

  static boolean waits(JsonNode request) {
    return WAITING.contains(phase(request));
  }

  Optional<Case> read(AdmissionRequest review) {
    return momentOf(review).map(moment -> judged(review.object(), moment));
  }

  private Case judged(JsonNode request, Case.Moment moment) {
    String name = request.at("/spec/clusterName").asString("");
    Optional<JsonNode> cluster =
        RequestPlans.hasPlans(request)
            ? api.get(Kinds.CLUSTERS, Api.namespaceOf(request), name)
            : Optional.empty();
    List<Ensemble> concerned =
        cluster.stream()
            .flatMap(each -> ensembles.of(each).stream())
            .filter(each -> RequestPlans.entriesFor(request, each).findAny().isPresent())
            .toList();
    boolean starts = moment == Case.Moment.STARTED;
    return new Case(
        request,
        Case.Guarded.cluster(name),
        moment,
        cluster.map(each -> RequestPlans.of(request, each, concerned)).orElse(List.of()),
        new Ruling(new Judgement(Optional.empty(), RequestPlans.warnings(request)), Set.of()),
        ledgers ->
            starts
                ? Case.Waiver.storedOn(request, ledgers, true)
                : OverrideAnnotation.on(request).map(Case.Waiver::asked),
        starts ? List.of() : concerned);
  }

  private static boolean isCalledOff(JsonNode request) {
    return request.at("/spec/cancel").asBoolean(false) || Api.isDeleting(request);
  }

  static JsonNode effect(JsonNode request) {
    return Specs.plain(Kinds.copyOf(request.path("spec")).without(SCHEDULING));
  }

  private static String phase(JsonNode request) {
    return request.at("/status/phase").asString("");
  }
}
