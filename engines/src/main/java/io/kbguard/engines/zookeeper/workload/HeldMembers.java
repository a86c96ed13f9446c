package io.kbguard.engines.zookeeper.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.cluster.workload.WorkloadReconciler;
import io.kbguard.engines.zookeeper.join.ZooKeeperJoin;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.rules.model.Container;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Replaces a ZooKeeper pod whose step held its data back because later pods were missing. If those
 * have come and no leader has, only another run of the step can learn that they are empty.
 */
final class HeldMembers extends WorkloadReconciler {
  /** The time that the servers get to start, and to elect a leader. */
  private static final Duration ELECTION = Duration.ofSeconds(30);

  /** One pod's completed step. */
  private record StepRun(JsonNode pod, Instant start, Instant end) {
    /** A pod's status has whole seconds. */
    boolean waitedInVain() {
      return !start.plus(ZooKeeperJoin.LONGEST_WAIT).minusSeconds(1).isAfter(end);
    }
  }

  private final Api api;
  private final InjectedWorkloads injected;

  HeldMembers(InjectedWorkloads injected) {
    super(injected);
    this.api = injected.api();
    this.injected = injected;
  }

  @Override
  protected boolean handles(String engineId) {
    return engineId.equals(ZooKeeperWorkloadEngine.ID);
  }

  @Override
  protected void retain(Set<String> uids) {
    // The pods' status says all. A new pod's step starts last, so that pod is not replaced again.
  }

  @Override
  protected Instant reconcileWorkload(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    if (pods.size() < 2
        || pods.stream().anyMatch(pod -> !Pods.role(pod).isEmpty())
        || pods.stream().anyMatch(Api::isDeleting)) {
      return Instant.MAX;
    }
    List<StepRun> runs = pods.stream().flatMap(pod -> runOf(pod).stream()).toList();
    Instant last =
        runs.stream().map(StepRun::end).max(Comparator.naturalOrder()).orElse(Instant.MIN);
    Optional<StepRun> held =
        runs.stream()
            .filter(StepRun::waitedInVain)
            .filter(run -> runs.stream().anyMatch(other -> isLater(other, run)))
            .min(Comparator.comparing(StepRun::end));
    if (held.isEmpty()) {
      return Instant.MAX;
    }
    if (Instant.now().isBefore(last.plus(ELECTION))) {
      return last.plus(ELECTION);
    }
    if (!injected.seesLeader(workload, pods)) {
      injected.replace(
          workload,
          held.get().pod(),
          "so that its join step can ask the pods that started after it");
    }
    return Instant.MAX;
  }

  /** A step holds data back for the sake of later pods only, which keeps two from taking turns. */
  private static boolean isLater(StepRun other, StepRun run) {
    return other.end().isAfter(run.start()) && ordinal(other) > ordinal(run);
  }

  private static long ordinal(StepRun run) {
    return JoiningPod.ordinalIn(Api.nameOf(run.pod())).orElse(0);
  }

  private Optional<StepRun> runOf(JsonNode trimmed) {
    return api.get(Api.PODS, Api.namespaceOf(trimmed), Api.nameOf(trimmed))
        .filter(pod -> Api.uidOf(pod).equals(Api.uidOf(trimmed)))
        .flatMap(pod -> Patches.named(pod.at("/status/initContainerStatuses"), Container.JOIN_STEP))
        .map(status -> status.at("/state/terminated"))
        .filter(end -> end.hasNonNull("startedAt") && end.hasNonNull("finishedAt"))
        .map(
            end ->
                new StepRun(
                    trimmed,
                    Instant.parse(end.path("startedAt").asString()),
                    Instant.parse(end.path("finishedAt").asString())));
  }
}
