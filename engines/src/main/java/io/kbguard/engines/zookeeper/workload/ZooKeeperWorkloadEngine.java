package io.kbguard.engines.zookeeper.workload;

import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.MemberAccess;
import io.kbguard.cluster.workload.WorkloadEngine;
import io.kbguard.cluster.workload.WorkloadReconciler;
import io.kbguard.engines.zookeeper.client.ServerStatus;
import io.kbguard.engines.zookeeper.client.ZooKeeperClient;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** ZooKeeper, for the server's permits, choices and repairs. */
public final class ZooKeeperWorkloadEngine implements WorkloadEngine {
  static final String ID = "zookeeper";

  @Override
  public String id() {
    return ID;
  }

  @Override
  public boolean seesLeader(MemberAccess access, List<JsonNode> pods) throws InterruptedException {
    return new ZooKeeperClient(access.port(), access.tls())
        .statuses(InjectedWorkloads.addresses(pods)).stream().anyMatch(ServerStatus::serves);
  }

  @Override
  public boolean startsIdleInDoubt() {
    return true;
  }

  @Override
  public List<WorkloadReconciler> reconcilers(InjectedWorkloads workloads) {
    return List.of(new HeldMembers(workloads), new StrayMembers(workloads));
  }
}
