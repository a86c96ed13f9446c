package io.kbguard.cluster;

/** Where the guards report what they see. Implementations are thread-safe. */
public interface Meters {
  Meters NONE = new Meters() {};

  /** Counts a probe that no member answered. */
  default void probeFailed(String engine) {}

  /** Notes how many more failures a Component bears; below zero, it has lost its quorum. */
  default void failuresTolerated(String namespace, String component, String engine, int failures) {}
}
