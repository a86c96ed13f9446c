package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Events;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.zookeeper.ZooKeeperJoin;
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
public final class HeldMembers extends WorkloadReconciler {
  /** The time that the servers get to start, and to elect a leader. */
  private static final Duration ELECTION = Duration.ofSeconds(30);

  /** One pod's completed step. */
  private record Run(JsonNode pod, Instant start, Instant end) {
    /** A pod's status has whole seconds. */
    boolean waitedInVain() {
      return !start.plus(ZooKeeperJoin.LONGEST_WAIT).minusSeconds(1).isAfter(end);
    }
  }

  private final Api api;
  private final Probes probes;
  private final Events events;

  public HeldMembers(Api api, Informer<JsonNode> workloads, Informer<JsonNode> pods) {
    super(workloads, pods);
    this.api = api;
    this.probes = new Probes(api);
    this.events = new Events(api);
  }

  @Override
  void retain(Set<String> uids) {
    // The pods' status says all. A new pod's step starts last, so that pod is not replaced again.
  }

  @Override
  Instant tend(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    if (step.isEtcd()
        || pods.size() < 2
        || pods.stream().anyMatch(pod -> pod.at("/metadata/labels").has(PermitKeeper.ROLE_LABEL))
        || pods.stream().anyMatch(Api::isDeleting)) {
      return Instant.MAX;
    }
    List<Run> runs = pods.stream().flatMap(pod -> runOf(pod).stream()).toList();
    Instant last = runs.stream().map(Run::end).max(Comparator.naturalOrder()).orElse(Instant.MIN);
    Optional<Run> held =
        runs.stream()
            .filter(Run::waitedInVain)
            .filter(run -> runs.stream().anyMatch(other -> isLater(other, run)))
            .min(Comparator.comparing(Run::end));
    if (held.isEmpty()) {
      return Instant.MAX;
    }
    if (Instant.now().isBefore(last.plus(ELECTION))) {
      return last.plus(ELECTION);
    }
    JsonNode pod = held.get().pod();
    if (!probes.seesLeader(step, pods) && api.delete(Api.PODS, pod)) {
      String message =
          "Deleted the pod %s/%s, so that its join step can ask the pods that started after it"
              .formatted(workload.namespace(), Api.nameOf(pod));
      api.get(Api.WORKLOADS, workload.namespace(), workload.name())
          .ifPresent(whole -> events.warn(whole, "PodReplaced", Api.uidOf(pod), message));
    }
    return Instant.MAX;
  }

  /** A step holds data back for the sake of later pods only, which keeps two from taking turns. */
  private static boolean isLater(Run other, Run run) {
    return other.end().isAfter(run.start()) && ordinal(other) > ordinal(run);
  }

  private static long ordinal(Run run) {
    return Pod.ordinalIn(Api.nameOf(run.pod())).orElse(0);
  }

  private Optional<Run> runOf(JsonNode outline) {
    return api.get(Api.PODS, Api.namespaceOf(outline), Api.nameOf(outline))
        .filter(pod -> Api.uidOf(pod).equals(Api.uidOf(outline)))
        .flatMap(pod -> Patches.named(pod.at("/status/initContainerStatuses"), Container.JOIN_STEP))
        .map(status -> status.at("/state/terminated"))
        .filter(end -> end.hasNonNull("startedAt") && end.hasNonNull("finishedAt"))
        .map(
            end ->
                new Run(
                    outline,
                    Instant.parse(end.path("startedAt").asString()),
                    Instant.parse(end.path("finishedAt").asString())));
  }
}
