package io.kbguard.ensemble.safety;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * A question that decides whether an ensemble survives a plan, with any facts that it needs beyond
 * the members' states. A probe picks those that fit its engine: {@link Majority} or {@link
 * LeaderlessMajority}, {@link Failover}, and {@link DataCopies} or {@link CurrentCopies}. Every
 * method is a pure function.
 */
public interface SafetyQuestion {
  Verdict judge(EnsembleStatus status, Plan plan);

  /** Judges the removal of a whole shard, if this question knows what the shard holds. */
  default Optional<Verdict> judgeShardRemoval(EnsembleStatus status, Plan plan) {
    return Optional.empty();
  }

  /** Returns the part that concerns one Component's members, in an engine that spans several. */
  default SafetyQuestion narrowedTo(Set<String> own) {
    return this;
  }

  /** Returns the question with the facts as they will be once some members have caught up. */
  default SafetyQuestion withRecovered(Set<String> members) {
    return this;
  }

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
