package io.kbguard.ensemble.safety;

import java.util.OptionalInt;

/**
 * A question that decides whether an ensemble survives a plan, with any facts that it needs beyond
 * the members' states. A probe picks those that fit its engine: {@link Majority}, {@link Failover}
 * and {@link DataCopies}. Every method is a pure function.
 */
public interface SafetyQuestion {
  Verdict judge(EnsembleStatus status, Plan plan);

  /**
   * Returns how many more members may fail, beside those that are going down, if this question can
   * tell. Below zero, the ensemble does not work now.
   */
  default OptionalInt failuresTolerated(EnsembleStatus status) {
    return OptionalInt.empty();
  }

  /** Says what is wrong while that number is below zero. */
  default String outage(EnsembleStatus status) {
    return status.snapshot().detail();
  }
}
