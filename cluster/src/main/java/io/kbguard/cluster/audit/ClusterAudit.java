package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.guard.Assessment;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.OverrideAnnotation;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Verdict;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** The audit of one Cluster: its ensembles, and the requests at the head of its queue. */
final class ClusterAudit {
  private static final Set<DenialReason> PASSING =
      EnumSet.of(DenialReason.BUSY, DenialReason.ELECTING);

  private final Api api;
  private final ClusterInspector inspector;
  private final boolean guarded;
  private final GracePeriod grace;

  /** {@code guarded} is false where the guards hold nothing back. */
  ClusterAudit(Api api, ClusterInspector inspector, boolean guarded, GracePeriod grace) {
    this.api = api;
    this.inspector = inspector;
    this.guarded = guarded;
    this.grace = grace;
  }

  List<AuditItem> items(ClusterList.Entry entry) throws InterruptedException {
    String namespace = entry.cluster().namespace();
    String name = entry.cluster().name();
    Optional<JsonNode> cluster =
        entry.busy() ? api.get(ResourceTypes.CLUSTERS, namespace, name) : Optional.empty();
    List<JsonNode> requests =
        cluster.stream()
            .flatMap(each -> OpsRequests.startedOn(each).stream())
            .flatMap(each -> api.get(ResourceTypes.REQUESTS, namespace, each).stream())
            .toList();
    List<AuditItem> items =
        new ArrayList<>(
            of(
                inspector.observe(namespace, name),
                requests,
                grace,
                inspector.profiles()::deadlocks));
    for (JsonNode request : requests) {
      // The guards judge a request when it leaves Pending, and never hold it back afterwards.
      if (guarded && OpsRequests.waits(request) && !OpsRequests.isCalledOff(request)) {
        heldBack(cluster.orElseThrow(), request).ifPresent(items::add);
      }
    }
    return items;
  }

  /** Returns what there is to say of a Cluster's ensembles, while some requests run on it. */
  static List<AuditItem> of(
      List<Observation> observations,
      List<JsonNode> requests,
      GracePeriod grace,
      Predicate<DefinitionProfile> deadlocks) {
    Optional<Instant> scaling =
        requests.stream()
            .filter(request -> request.at("/spec/type").asString("").equals("HorizontalScaling"))
            .map(Api::createdAt)
            .min(Comparator.naturalOrder());
    Set<String> pods = new HashSet<>();
    for (Observation observation : observations) {
      Ensemble ensemble = observation.ensemble();
      pods.addAll(ensemble.wanted());
      pods.addAll(ensemble.pods().keySet());
    }
    List<AuditItem> items = new ArrayList<>();
    for (Observation observation : observations) {
      Ensemble ensemble = observation.ensemble();
      ScalingProgress scale = ScalingProgress.of(ensemble, scaling);
      if (ensemble.isReplicated()) {
        items.addAll(new MemberAudit(observation, scale, pods, grace).items());
      }
      new StuckScaleOut(observation, scale, grace, () -> deadlocks.test(ensemble.profile()))
          .item()
          .ifPresent(items::add);
      new StuckLeave(observation, scale, grace).item().ifPresent(items::add);
    }
    return items;
  }

  /** A reader who may not see the Lease cannot tell whether the override was granted. */
  private static boolean isOverridden(JsonNode request, Assessment assessment) {
    return OverrideAnnotation.on(request).isPresent()
        && assessment.observations().stream()
            .map(Observation::stored)
            .allMatch(stored -> stored.lease().isEmpty() || stored.ledger().grants(request));
  }

  private Optional<AuditItem> heldBack(JsonNode cluster, JsonNode request)
      throws InterruptedException {
    Optional<Verdict.Denial> denial;
    try {
      Assessment assessment = inspector.assess(cluster, request);
      denial = assessment.verdict().denial().filter(each -> !isOverridden(request, assessment));
    } catch (IOException concernsNothingThatRuns) {
      return Optional.empty();
    }
    return denial
        .filter(each -> !PASSING.contains(each.reason()) || !grace.isRecent(Api.createdAt(request)))
        .map(
            each ->
                AuditItem.of(
                        ObjectReference.of(request),
                        "held-back",
                        AuditItem.Level.ERROR,
                        "it waits at the head of the queue of the Cluster %s, and the guards refuse to let it start: %s"
                            .formatted(Api.nameOf(cluster), each.finding()),
                        each.advice()
                            + ", or cancel it (spec.cancel: true). A repair with `force: true`"
                            + " skips the queue")
                    .because(each.reason().id()));
  }
}
