package io.kbguard.ensemble.safety;

import java.util.Set;

/**
 * How an ensemble changes its members.
 *
 * @param leaves whether a member that is scaled in is also taken off the list, or decommissioned
 * @param drains whether the addon moves the data off a member or a shard before it removes that
 * @param observers those of the members to come that will join without a vote
 */
public record MembershipPolicy(
    Growth growth, boolean leaves, boolean drains, Set<String> observers) {
  /** Makes the policy of an ensemble in which every new member votes, and nothing is drained. */
  public MembershipPolicy(Growth growth, boolean leaves) {
    this(growth, leaves, false, Set.of());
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

  /** Returns the policy for an engine that gives no member a vote before it runs. */
  public MembershipPolicy catchingUpFirst() {
    return growth == Growth.VOTES_FIRST
        ? new MembershipPolicy(Growth.CATCHES_UP_FIRST, leaves, drains, observers)
        : this;
  }

  /** Returns the policy for an engine whose list shrinks, or does not, whatever the addon does. */
  public MembershipPolicy leaving(boolean shrinks) {
    return new MembershipPolicy(growth, shrinks, drains, observers);
  }
}
