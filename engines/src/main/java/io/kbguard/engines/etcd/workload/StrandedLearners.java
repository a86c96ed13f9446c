package io.kbguard.engines.etcd.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles the etcd learners that KubeBlocks will not. It skips memberLeave for a scale-out that is
 * undone, and calls no memberJoin for a member that comes back. etcd has room for one learner only.
 */
final class StrandedLearners {
  private static final Logger LOG = LoggerFactory.getLogger(StrandedLearners.class);

  /** The time that a memberJoin gets, where one may be under way. */
  private static final Duration MEMBER_JOIN_TIME = Duration.ofSeconds(45);

  private final Api api;
  private final Map<String, Map<Long, Instant>> firstSeen = new ConcurrentHashMap<>();

  StrandedLearners(Api api) {
    this.api = api;
  }

  void retain(Set<String> uids) {
    firstSeen.keySet().retainAll(uids);
  }

  /** Returns whether the cluster has no learner. */
  boolean settle(Workload cached, StepContainer step, EtcdClient etcd, LiveCluster cluster)
      throws IOException {
    List<MemberList.Member> learners =
        cluster.view().members().stream().filter(MemberList.Member::learner).toList();
    if (learners.isEmpty()) {
      firstSeen.remove(Api.uidOf(cached.json()));
    }
    for (MemberList.Member learner : learners) {
      String pod = EtcdPods.podOf(learner);
      Optional<Workload> workload =
          api.get(Api.WORKLOADS, cached.namespace(), cached.name())
              .map(Workload::new)
              .filter(now -> now.couldName(pod) && !now.podNames().isEmpty());
      if (workload.isEmpty()) {
        continue;
      }
      if (workload.get().podNames().contains(pod)) {
        if (learner.started() && isOverdue(workload.get(), step, pod, learner)) {
          promote(etcd, cluster, learner);
          LOG.info("Promoted the learner {}/{}", cached.namespace(), pod);
        }
      } else if (api.get(Api.PODS, cached.namespace(), pod).isEmpty()) {
        etcd.remove(cluster.view(), learner);
        LOG.info("Removed the learner {}/{}, whose scale-out was undone", cached.namespace(), pod);
      }
    }
    return learners.isEmpty();
  }

  /**
   * A pending join is left to memberJoin, since undoing it would leave a voter behind. Under
   * authentication, though, the memberJoin of an older definition may ask a follower for ever.
   */
  private boolean isOverdue(
      Workload workload, StepContainer step, String pod, MemberList.Member learner) {
    Instant since =
        firstSeen
            .computeIfAbsent(Api.uidOf(workload.json()), uid -> new ConcurrentHashMap<>())
            .computeIfAbsent(learner.id(), id -> Instant.now());
    boolean late = Instant.now().isAfter(since.plus(MEMBER_JOIN_TIME));
    return workload
        .hasJoined(pod)
        .map(joined -> joined || (late && !step.option("--user-var").isEmpty()))
        .orElse(late);
  }

  /** With authentication on, only the leader can promote. */
  private static void promote(EtcdClient etcd, LiveCluster cluster, MemberList.Member learner)
      throws IOException {
    IOException failure = new IOException("no voter promotes " + learner.host() + " yet");
    for (MemberList voter : cluster.voters().values()) {
      try {
        etcd.promote(voter, learner);
        return;
      } catch (IOException e) {
        failure = new IOException(failure.getMessage() + "; " + e.getMessage(), e);
      }
    }
    throw failure;
  }
}
