package io.kbguard.engines.zookeeper.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.MemberAccess;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.cluster.workload.WorkloadReconciler;
import io.kbguard.engines.zookeeper.client.PeerStatus;
import io.kbguard.engines.zookeeper.client.ZooKeeperClient;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Replaces a ZooKeeper pod that serves apart from an ensemble of most pods. It would acknowledge
 * writes for as long as it runs, and only a new pod runs the step that makes it give way.
 */
final class StrayMembers extends WorkloadReconciler {
  /** A server can become a leader with no change to its pod. */
  private static final Duration INTERVAL = Duration.ofSeconds(20);

  /** A workload's client, and the pods for which it was made. */
  private record CachedClient(List<String> podUids, ZooKeeperClient client) {}

  private final InjectedWorkloads injected;

  /** Making a client takes several reads, which are not worth repeating while the pods last. */
  private final Map<String, CachedClient> known = new ConcurrentHashMap<>();

  StrayMembers(InjectedWorkloads injected) {
    super(injected);
    this.injected = injected;
  }

  @Override
  protected boolean handles(String engineId) {
    return engineId.equals(ZooKeeperWorkloadEngine.ID);
  }

  @Override
  protected void retain(Set<String> uids) {
    known.keySet().retainAll(uids);
  }

  @Override
  protected Instant reconcileWorkload(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    List<String> wanted = workload.podNames();
    List<JsonNode> running =
        pods.stream()
            .filter(pod -> wanted.contains(Api.nameOf(pod)))
            .filter(pod -> !Pods.address(pod).isEmpty() && !Api.isDeleting(pod))
            .toList();
    // A person's choice may be of the very pod that the others outnumber.
    if (running.size() <= wanted.size() / 2 + 1 || workload.hasPermit()) {
      return Instant.MAX;
    }
    ZooKeeperClient client = clientOf(workload, running);
    List<String> hosts = InjectedWorkloads.addresses(running);
    // A session is a write, so none is opened unless two servers claim to lead.
    if (client.statuses(hosts).stream().filter(each -> each.mode().equals("leader")).count() > 1) {
      List<String> strays = strays(client.livePeers(hosts), wanted.size());
      for (JsonNode pod : running) {
        if (strays.contains(Pods.address(pod))) {
          injected.replace(
              workload,
              pod,
              "whose ZooKeeper serves apart from a majority of the pods, so that its join step runs"
                  + " again");
        }
      }
    }
    return Instant.now().plus(INTERVAL);
  }

  private ZooKeeperClient clientOf(Workload workload, List<JsonNode> pods) throws IOException {
    String uid = Api.uidOf(workload.json());
    List<String> podUids = pods.stream().map(Api::uidOf).sorted().toList();
    CachedClient cached = known.get(uid);
    if (cached == null || !cached.podUids().equals(podUids)) {
      MemberAccess access = injected.access().read(workload);
      cached = new CachedClient(podUids, new ZooKeeperClient(access.port(), access.tls()));
      known.put(uid, cached);
    }
    return cached.client();
  }

  /** Returns the hosts, among those of live servers, that need no vote of the majority's. */
  private static List<String> strays(List<PeerStatus> live, int pods) {
    for (PeerStatus witness : live) {
      Set<Long> ids =
          live.stream()
              .filter(each -> each.list().hasVotersOf(witness.list()))
              .flatMap(each -> each.id().stream().boxed())
              .collect(Collectors.toSet());
      if (ids.size() > pods / 2) {
        return live.stream()
            .filter(each -> !each.list().hasVotersOf(witness.list()))
            .filter(
                each ->
                    each.list().voters().stream().filter(voter -> !ids.contains(voter.id())).count()
                        >= each.list().quorum())
            .map(PeerStatus::host)
            .toList();
      }
    }
    return List.of();
  }
}
