package io.kbguard.ensemble.safety;

import java.util.OptionalLong;

/**
 * One process, or one entry of the engine's member list that no process stands for.
 *
 * @param name that of its pod or its address, or else the host that the engine lists
 * @param id the engine's own, as its tools take it; empty if unknown
 * @param role in the engine's words, such as {@code follower} or {@code standby}; empty if unknown
 * @param leads whether it says that it is the one that takes the writes
 * @param lag how far it is behind the leader, in transactions or bytes, if known
 * @param detail why it is in that state, as a phrase such as "connection refused"
 */
public record MemberStatus(
    String name,
    String id,
    String role,
    boolean leads,
    Vote vote,
    State state,
    OptionalLong lag,
    String detail) {

  /** A member's place in the engine's list. */
  public enum Vote {
    VOTER,
    /** An observer, a learner, or a member of an engine that does not vote. */
    NON_VOTER,
    /** The list is known, and lacks it. */
    UNLISTED,
    /** Nobody showed a list. */
    UNKNOWN
  }

  /** How a member is. */
  public enum State {
    /** It serves, and has caught up with the leader. */
    SERVING,
    /** It follows the leader, but had not caught up when the time ran out. */
    LAGGING,
    /** It answers, and says that it does not serve, as a member with no leader does. */
    NOT_SERVING,
    /** It answers as a member of another cluster. */
    STRAY,
    /** It refuses connections, or has no running pod. */
    DOWN,
    /** It gave no usable answer in time. */
    SILENT;

    /** Whether the engine itself has spoken. */
    public boolean answered() {
      return this != DOWN && this != SILENT;
    }
  }

  /** Returns a member that told nothing about itself. */
  public static MemberStatus unheard(
      String name, String id, Vote vote, State state, String detail) {
    return new MemberStatus(name, id, "", false, vote, state, OptionalLong.empty(), detail);
  }

  public MemberStatus with(State newState, String why) {
    return new MemberStatus(name, id, role, leads, vote, newState, lag, why);
  }

  public MemberStatus with(Vote newVote) {
    return new MemberStatus(name, id, role, leads, newVote, state, lag, detail);
  }

  /** Returns it as one that does not lead, whatever it says. */
  public MemberStatus asFollower(State newState, String why) {
    return new MemberStatus(name, id, role, false, vote, newState, OptionalLong.empty(), why);
  }

  public MemberStatus asStray(String why) {
    return asFollower(State.STRAY, why);
  }

  public boolean serves() {
    return state == State.SERVING;
  }
}
