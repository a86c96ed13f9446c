package io.kbguard.cluster.workload;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.Watched;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.ensemble.etcd.EtcdClient;
import io.kbguard.ensemble.etcd.Membership;
import io.kbguard.ensemble.join.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Removes the etcd learner of a scale-out that was undone. KubeBlocks skips memberLeave for a pod
 * that never joined, and etcd has room for one learner only.
 */
public final class StrandedLearners extends WorkloadChore {
  private static final Logger LOG = LoggerFactory.getLogger(StrandedLearners.class);
  private static final Duration AFTER_A_CHANGE = Duration.ofSeconds(3);
  private static final Duration OTHERWISE = Duration.ofMinutes(5);

  private record Visit(List<Object> shape, Instant next) {}

  private final Api api;
  private final Probes probes;
  private final Map<String, Visit> visits = new ConcurrentHashMap<>();

  public StrandedLearners(Api api, Watched<JsonNode> workloads, Watched<JsonNode> pods) {
    super(workloads, pods);
    this.api = api;
    this.probes = new Probes(api);
  }

  @Override
  void retain(Set<String> uids) {
    visits.keySet().retainAll(uids);
  }

  @Override
  void tend(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    if (!step.isEtcd() || Probes.addresses(pods).isEmpty()) {
      return;
    }
    String uid = Api.uidOf(workload.json());
    List<Object> shape =
        List.of(workload.podNames(), pods.stream().map(Api::uidOf).sorted().toList());
    Visit last = visits.get(uid);
    if (last != null && last.shape().equals(shape) && Instant.now().isBefore(last.next())) {
      return;
    }
    visits.put(uid, new Visit(shape, Instant.now().plus(AFTER_A_CHANGE)));
    EtcdClient etcd = probes.etcd(step, pods.get(0));
    List<Membership> live = etcd.survey(Probes.addresses(pods)).answers();
    if (live.stream().map(Membership::clusterId).distinct().count() != 1) {
      return;
    }
    List<Membership.Member> learners =
        live.get(0).members().stream().filter(Membership.Member::learner).toList();
    for (Membership.Member learner : learners) {
      String pod = learner.name().isEmpty() ? Pod.nameIn(learner.host()) : learner.name();
      if (workload.couldName(pod) && isUnwanted(workload, pod)) {
        etcd.remove(live.get(0), learner);
        LOG.info(
            "Removed the learner {}/{}, whose scale-out was undone", workload.namespace(), pod);
      }
    }
    if (learners.isEmpty()) {
      visits.put(uid, new Visit(shape, Instant.now().plus(OTHERWISE)));
    }
  }

  private boolean isUnwanted(Workload cached, String pod) {
    return api.get(Api.PODS, cached.namespace(), pod).isEmpty()
        && api.get(Api.WORKLOADS, cached.namespace(), cached.name())
            .map(Workload::new)
            .filter(now -> !now.podNames().contains(pod) && !now.podNames().isEmpty())
            .isPresent();
  }
}
