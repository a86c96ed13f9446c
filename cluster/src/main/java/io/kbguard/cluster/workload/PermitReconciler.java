package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Ends a permit once its ensemble has had a leader, and replaces founders that lack it. */
public final class PermitReconciler extends WorkloadReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(PermitReconciler.class);

  private final Api api;
  private final PermitIssuer permits;
  private final InjectedWorkloads injected;
  private final DataChoices choices;
  private final Map<String, Map<String, ReplacementBackoff>> replacements =
      new ConcurrentHashMap<>();

  public PermitReconciler(InjectedWorkloads injected, PermitIssuer permits) {
    super(injected);
    this.api = injected.api();
    this.permits = permits;
    this.injected = injected;
    this.choices = new DataChoices(api, injected.access());
  }

  @Override
  protected boolean handles(String engineId) {
    return true;
  }

  @Override
  protected void retain(Set<String> uids) {
    replacements.keySet().retainAll(uids);
  }

  @Override
  protected Instant reconcileWorkload(Workload cached, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    boolean lacksPolicy = WorkloadAdmission.missingPolicy(cached).isPresent();
    if (lacksPolicy) {
      api.update(Api.WORKLOADS, cached.json(), WorkloadAdmission.withPolicy(cached));
    }
    Optional<Permit> seen = Permit.of(cached);
    Permit.whyTooNew(cached).ifPresent(reason -> LOG.warn("Nothing is permitted: {}", reason));
    if (seen.isEmpty() && pods.stream().allMatch(pod -> withoutPermit(cached, pod).equals(pod))) {
      return lacksPolicy ? Instant.MIN : Instant.MAX;
    }
    boolean led =
        seen.filter(each -> each.chosen().isEmpty()).isPresent()
            && (pods.stream().anyMatch(pod -> showsLeader(pod, seen.get()))
                || injected.seesLeader(cached, pods));
    Optional<Workload> workload =
        api.get(Api.WORKLOADS, cached.namespace(), cached.name()).map(Workload::new);
    Optional<Permit> permit = workload.flatMap(Permit::of);
    if (permit.isEmpty()) {
      pods.forEach(pod -> api.update(Api.PODS, pod, withoutPermit(cached, pod)));
    } else if (permit.get().chosen().isPresent()) {
      choices.carryOut(
          workload.orElseThrow(), permit.get(), pods, pod -> replace(cached, permit.get(), pod));
    } else if (!led) {
      serveFounders(workload.orElseThrow(), permit.get(), pods);
    } else if (api.updateAnnotation(
        Api.WORKLOADS,
        workload.orElseThrow().json(),
        Permit.without(Permit.ANNOTATION, workload.get().json()),
        Permit.ANNOTATION)) {
      LOG.info(
          "{}/{} has had a leader: its founding permit has ended",
          cached.namespace(),
          cached.name());
    }
    return Instant.MIN;
  }

  /**
   * Returns a pod as it should be while there is no permit. A sole member cannot see whether the
   * pods of a scale-out have ever joined it, and may wait for them. KubeBlocks' record answers
   * that.
   */
  private static JsonNode withoutPermit(Workload workload, JsonNode pod) {
    String name = Api.nameOf(pod);
    if (workload.engine().filter(WorkloadEngine::soleMemberWaits).isPresent()
        && pod.at("/status/phase").asString("").equals("Pending")
        && workload.isSoleMember(name)) {
      return DataChoices.withChoice(pod, name);
    }
    return ServedMembers.areAwaitedBy(pod) ? pod : Permit.without(InjectionMetadata.FOUNDERS, pod);
  }

  private static boolean holdsPermit(JsonNode pod) {
    return pod.at("/metadata/annotations").has(InjectionMetadata.FOUNDERS);
  }

  /** A role label outlives its truth, so that of a pod from before the permit says nothing. */
  private static boolean showsLeader(JsonNode pod, Permit permit) {
    return Pods.role(pod).equals("leader")
        && (holdsPermit(pod) || Api.createdAt(pod).isAfter(permit.since()));
  }

  private void serveFounders(Workload workload, Permit permit, List<JsonNode> pods) {
    Map<String, String> claims = permits.claims(workload);
    Permit bound = permit.boundTo(workload, claims);
    if (!bound.equals(permit)) {
      api.updateAnnotation(
          Api.WORKLOADS, workload.json(), bound.writeTo(workload.json()), Permit.ANNOTATION);
      return;
    }
    for (JsonNode pod : pods) {
      // A pod that holds an earlier permit has used it, and its step does not run again.
      boolean lacksIt = !holdsPermit(pod) || !permit.issued().containsKey(Api.nameOf(pod));
      if (lacksIt
          && !Api.isDeleting(pod)
          && permits.covers(permit, Api.nameOf(pod), workload, claims)) {
        replace(workload, permit, pod);
      }
    }
  }

  private void replace(Workload workload, Permit permit, JsonNode pod) {
    Map<String, ReplacementBackoff> byPod =
        replacements.computeIfAbsent(Api.uidOf(workload.json()), uid -> new HashMap<>());
    String key = Api.nameOf(pod) + "@" + permit.since();
    ReplacementBackoff backoff = byPod.getOrDefault(key, ReplacementBackoff.NONE);
    // A founder waits and holds nothing, but under a choice the pod may be serving.
    boolean due =
        permit.chosen().isPresent() ? !backoff.hasSlowedDown() : backoff.isDue(Instant.now());
    if (due && api.delete(Api.PODS, pod)) {
      byPod.put(key, backoff.afterDeletion(Instant.now()));
      LOG.info(
          permit.chosen().isPresent()
              ? "Deleted the pod {}/{}, so that it starts under a person's choice"
              : "Deleted the founder {}/{}, which had started without its permit",
          workload.namespace(),
          Api.nameOf(pod));
    }
  }
}
