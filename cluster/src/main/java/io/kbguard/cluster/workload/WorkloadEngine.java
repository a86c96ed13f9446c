package io.kbguard.cluster.workload;

import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What the server does for the running workloads that have an engine's join step. An engine's
 * package provides one as a service, with the id of its {@link JoinEngine}. The pods that it is
 * given belong to the workload, and it dials no other address.
 */
public interface WorkloadEngine extends EngineService {
  EngineRegistry<WorkloadEngine> ALL = new EngineRegistry<>(WorkloadEngine.class);

  /** Whether one of some running pods is part of an ensemble with a leader, which ends a permit. */
  boolean seesLeader(MemberAccess access, List<JsonNode> pods) throws InterruptedException;

  /**
   * Returns the pods that already serve with a chosen one, and so need no other run of the step.
   */
  default Set<String> servingWith(String chosen, MemberAccess access, List<JsonNode> pods)
      throws InterruptedException {
    return Set.of();
  }

  /** Whether a step in doubt may start its engine idle, so that only a new pod reads a choice. */
  default boolean startsIdleInDoubt() {
    return false;
  }

  /**
   * Whether the step of a sole member waits for the pods of a scale-out. It is then chosen, as long
   * as KubeBlocks' record shows that none of them has joined.
   */
  default boolean soleMemberWaits() {
    return false;
  }

  /** Returns the repairs that the server is to run. Making them must load no client library. */
  default List<WorkloadReconciler> reconcilers(InjectedWorkloads workloads) {
    return List.of();
  }
}
