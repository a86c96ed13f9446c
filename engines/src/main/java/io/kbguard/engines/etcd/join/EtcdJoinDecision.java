package io.kbguard.engines.etcd.join;

import io.kbguard.engines.etcd.client.LiveCluster;

/** What the join step does next. */
sealed interface EtcdJoinDecision {
  /** Lets the start script have the volume as it is. */
  record Start(String outcome) implements EtcdJoinDecision {}

  /** Changes nothing, and asks again. */
  record Wait(String reason) implements EtcdJoinDecision {}

  /** Moves the data aside, since it cannot serve in {@code cluster}. */
  record SetAside(String cause, LiveCluster cluster) implements EtcdJoinDecision {}

  /** Joins a cluster with an empty data directory. */
  record Enter(LiveCluster cluster) implements EtcdJoinDecision {}

  /** Starts a new cluster with the other founders. */
  record Found() implements EtcdJoinDecision {}
}
