package io.kbguard.engines.etcd.workload;

import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.MemberAccess;
import io.kbguard.cluster.workload.WorkloadEngine;
import io.kbguard.cluster.workload.WorkloadReconciler;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** etcd, for the server's permits, choices and repairs. */
public final class EtcdWorkloadEngine implements WorkloadEngine {
  static final String ID = "etcd";

  @Override
  public String id() {
    return ID;
  }

  @Override
  public boolean seesLeader(MemberAccess access, List<JsonNode> pods) throws InterruptedException {
    return !EtcdPods.liveClusters(EtcdPods.client(access), pods).isEmpty();
  }

  @Override
  public Set<String> servingWith(String chosen, MemberAccess access, List<JsonNode> pods)
      throws InterruptedException {
    return EtcdPods.liveClusters(EtcdPods.client(access), pods).stream()
        .map(cluster -> cluster.voters().keySet())
        .filter(names -> names.contains(chosen))
        .findFirst()
        .orElse(Set.of());
  }

  @Override
  public boolean soleMemberWaits() {
    return true;
  }

  @Override
  public List<WorkloadReconciler> reconcilers(InjectedWorkloads workloads) {
    return List.of(new EtcdReconciler(workloads));
  }
}
