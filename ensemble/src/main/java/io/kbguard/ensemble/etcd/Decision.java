package io.kbguard.ensemble.etcd;

/** What the join step does next. */
sealed interface Decision {
  /** Lets the start script have the volume as it is. */
  record Start(String outcome) implements Decision {}

  /** Changes nothing, and asks again. */
  record Wait(String reason) implements Decision {}

  /** Moves the data aside, since it cannot serve in {@code cluster}. */
  record SetAside(String cause, LiveCluster cluster) implements Decision {}

  /** Joins a cluster with an empty data directory. */
  record Enter(LiveCluster cluster) implements Decision {}

  /** Starts a new cluster with the other founders. */
  record Found() implements Decision {}
}
