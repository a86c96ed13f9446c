package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Events;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.zookeeper.ZooKeeperProbe;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/**
 * Replaces a ZooKeeper pod that serves apart from an ensemble of most pods. It would acknowledge
 * writes for as long as it runs, and only a new pod runs the step that makes it give way.
 */
public final class StrayMembers extends WorkloadReconciler {
  /** A server can become a leader with no change to its pod. */
  private static final Duration INTERVAL = Duration.ofSeconds(20);

  private final Api api;
  private final Probes probes;
  private final Events events;

  /** Making a workload's probe reads one of its pods, which is not worth doing at each look. */
  private final Map<String, ZooKeeperProbe> known = new ConcurrentHashMap<>();

  public StrayMembers(Api api, Informer<JsonNode> workloads, Informer<JsonNode> pods) {
    super(workloads, pods);
    this.api = api;
    this.probes = new Probes(api);
    this.events = new Events(api);
  }

  @Override
  void retain(Set<String> uids) {
    known.keySet().retainAll(uids);
  }

  @Override
  Instant tend(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    List<String> wanted = workload.podNames();
    List<JsonNode> running =
        pods.stream()
            .filter(pod -> wanted.contains(Api.nameOf(pod)))
            .filter(pod -> !Pods.address(pod).isEmpty() && !Api.isDeleting(pod))
            .toList();
    // A person's choice may be of the very pod that the others outnumber.
    if (step.isEtcd()
        || running.size() <= wanted.size() / 2 + 1
        || workload.json().at("/metadata/annotations").has(Permit.ANNOTATION)) {
      return Instant.MAX;
    }
    String uid = Api.uidOf(workload.json());
    ZooKeeperProbe probe = known.get(uid);
    if (probe == null) {
      probe = probes.zooKeeper(running);
      known.put(uid, probe);
    }
    List<String> strays = probe.strays(Probes.addresses(running), wanted.size());
    for (JsonNode pod : running) {
      if (strays.contains(Pods.address(pod)) && api.delete(Api.PODS, pod)) {
        String message =
            "Deleted the pod %s/%s, whose ZooKeeper serves apart from a majority of the pods, so that its join step runs again"
                .formatted(workload.namespace(), Api.nameOf(pod));
        api.get(Api.WORKLOADS, workload.namespace(), workload.name())
            .ifPresent(whole -> events.warn(whole, "PodReplaced", Api.uidOf(pod), message));
      }
    }
    return Instant.now().plus(INTERVAL);
  }
}
