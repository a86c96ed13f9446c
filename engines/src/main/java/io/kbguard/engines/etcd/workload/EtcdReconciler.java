package io.kbguard.engines.etcd.workload;

import com.google.common.collect.Comparators;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.MemberAccess;
import io.kbguard.cluster.workload.TrimmedWorkloads;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.cluster.workload.WorkloadReconciler;
import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.LiveCluster;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/**
 * Visits each injected etcd, to settle its {@link StrandedLearners} and replace its {@link
 * FailedMembers}. It comes back soon after a change, and seldom once every pod is a voter of one
 * cluster.
 */
final class EtcdReconciler extends WorkloadReconciler {
  private static final Duration AFTER_A_CHANGE = Duration.ofSeconds(3);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(20);
  private static final Duration OTHERWISE = Duration.ofMinutes(5);

  /** First visits start no closer together, so that thousands of ensembles make no burst. */
  private static final Duration PACE = Duration.ofMillis(150);

  /** {@code pause} is the wait after the next visit, should that not settle the matter. */
  private record Visit(List<Object> shape, Instant next, Duration pause) {}

  private final MemberAccess.AccessReader access;
  private final StrandedLearners learners;
  private final FailedMembers failed;
  private Instant freeSlot = Instant.MIN;
  private final Map<String, Visit> visits = new ConcurrentHashMap<>();

  EtcdReconciler(InjectedWorkloads injected) {
    super(injected);
    this.access = injected.access();
    this.learners = new StrandedLearners(injected.api());
    this.failed = new FailedMembers(injected);
  }

  @Override
  protected boolean handles(String engineId) {
    return engineId.equals(EtcdWorkloadEngine.ID);
  }

  @Override
  protected void retain(Set<String> uids) {
    visits.keySet().retainAll(uids);
    learners.retain(uids);
    failed.retain(uids);
  }

  @Override
  protected Instant reconcileWorkload(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    if (InjectedWorkloads.addresses(pods).isEmpty()) {
      return Instant.MAX;
    }
    String uid = Api.uidOf(workload.json());
    List<Object> shape =
        List.of(
            workload.podNames(),
            pods.stream()
                .map(
                    pod ->
                        Api.uidOf(pod) + Pods.address(pod) + "/" + TrimmedWorkloads.restartsOf(pod))
                .sorted()
                .toList());
    Visit visit = visits.computeIfAbsent(uid, key -> new Visit(shape, slot(), AFTER_A_CHANGE));
    if (!visit.shape().equals(shape)) {
      visit = new Visit(shape, Instant.MIN, AFTER_A_CHANGE);
    }
    if (Instant.now().isBefore(visit.next())) {
      return visit.next();
    }
    Duration longer = Comparators.min(visit.pause().multipliedBy(2), LONGEST_RETRY);
    Instant next = Instant.now().plus(visit.pause());
    visits.put(uid, new Visit(shape, next, longer));
    if (visit(workload, step, pods)) {
      next = Instant.now().plus(OTHERWISE);
      visits.put(uid, new Visit(shape, next, AFTER_A_CHANGE));
    }
    return next;
  }

  private synchronized Instant slot() {
    Instant slot = Comparators.max(freeSlot, Instant.now());
    freeSlot = slot.plus(PACE);
    return slot;
  }

  /** Returns whether the pods have all answered as one cluster, which has no learner. */
  private boolean visit(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    EtcdClient etcd = EtcdPods.client(access.read(workload));
    List<LiveCluster> live = EtcdPods.liveClusters(etcd, pods);
    if (live.isEmpty()) {
      return false;
    }
    LiveCluster largest = live.get(0);
    if (live.size() > 1 && !largest.isMajorityOf(workload.podNames().size())) {
      return false;
    }
    failed.replace(workload, step, pods, etcd, live);
    return learners.settle(workload, step, etcd, largest) && largest.voters().size() == pods.size();
  }
}
