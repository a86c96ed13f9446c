package io.kbguard.ensemble.safety;

import java.util.Set;

/**
 * How an ensemble changes its members.
 *
 * @param leaves whether a member that is scaled in is also taken off the list, or decommissioned
 * @param observers those of the members to come that will join without a vote
 */
public record MembershipPolicy(Growth growth, boolean leaves, Set<String> observers) {
  /** Makes the policy of an ensemble in which every new member votes. */
  public MembershipPolicy(Growth growth, boolean leaves) {
    this(growth, leaves, Set.of());
  }

  /** How a new member enters. */
  public enum Growth {
    /** It catches up before it votes, as under the join step. */
    CATCHES_UP_FIRST,
    /** It counts as a voter before it runs. */
    VOTES_FIRST,
    /** It never does: the definition has a join-deadlock error. */
    DEADLOCKS
  }
}
