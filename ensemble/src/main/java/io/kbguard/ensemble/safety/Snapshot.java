package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What an engine said of itself at one moment. */
public sealed interface Snapshot {
  /** Returns one member for each endpoint, and one for each other entry of the engine's list. */
  List<Member> members();

  /** Returns the same snapshot, with each member passed through {@code change}. */
  Snapshot map(UnaryOperator<Member> change);

  /** Returns what the engine complains of while it has a quorum, as a phrase. */
  default Optional<String> alarm() {
    return Optional.empty();
  }

  /** Whether any part of the engine has answered. */
  default boolean answered() {
    return members().stream().anyMatch(member -> member.state().answered());
  }

  /** Whether there is one leader that works, or one active NameNode. */
  default boolean isLed() {
    return members().stream().filter(Member::leads).count() == 1;
  }

  /**
   * Members that commit by majority: ZooKeeper, etcd, or JournalNodes.
   *
   * @param detail the evidence for a status other than {@code COMMITS}, as a phrase
   * @param id the engine's own for the whole ensemble, if it has told one
   */
  record Quorum(
      List<Member> members,
      Status status,
      String detail,
      Optional<String> id,
      Optional<String> alarm)
      implements Snapshot {
    public Quorum(List<Member> members, Status status, String detail) {
      this(members, status, detail, Optional.empty(), Optional.empty());
    }

    @Override
    public boolean isLed() {
      return status == Status.COMMITS;
    }

    @Override
    public Quorum map(UnaryOperator<Member> change) {
      return new Quorum(members.stream().map(change).toList(), status, detail, id, alarm);
    }

    /** How the ensemble is as a whole. */
    public enum Status {
      /** One leader has proved its majority. For JournalNodes, one NameNode is active. */
      COMMITS,
      /** Nobody claims to lead. */
      NO_LEADER,
      /** A member claims to lead, but a request that needs a majority did not complete. */
      STALLED,
      /** There are two leaders, or two member lists that differ on a second reading. */
      SPLIT
    }
  }

  /** HDFS NameNodes. A standby is {@code SERVING} only if it is fit to take over. */
  record NameNodes(List<Member> members) implements Snapshot {
    @Override
    public NameNodes map(UnaryOperator<Member> change) {
      return new NameNodes(members.stream().map(change).toList());
    }
  }

  /**
   * HDFS DataNodes, as the active NameNode sees them. One that is in service, with a recent
   * heartbeat, is {@code SERVING}; one that is leaving or has left is {@code NOT_SERVING}.
   *
   * @param nameNodes what each NameNode answered
   * @param blocks empty unless exactly one NameNode is active
   */
  record DataNodes(List<Member> members, List<Member> nameNodes, Optional<Blocks> blocks)
      implements Snapshot {
    @Override
    public boolean answered() {
      return nameNodes.stream().anyMatch(member -> member.state().answered());
    }

    @Override
    public boolean isLed() {
      return blocks.isPresent();
    }

    @Override
    public DataNodes map(UnaryOperator<Member> change) {
      return new DataNodes(
          members.stream().map(change).toList(), nameNodes.stream().map(change).toList(), blocks);
    }
  }

  /**
   * The state of an HDFS namespace's data.
   *
   * @param used bytes, by the name of each DataNode that the NameNode takes for live
   * @param free the same
   * @param placements where the blocks lie; empty unless that was asked, and told in time
   */
  record Blocks(
      int replication,
      boolean safeMode,
      long missing,
      long lowRedundancy,
      Map<String, Long> used,
      Map<String, Long> free,
      Optional<List<Placement>> placements) {}

  /**
   * Blocks that lie on the same DataNodes.
   *
   * @param holders their names. A copy on a node that is no member any more is left out
   * @param needed how many of them it takes to read such a block: 1, or more under erasure coding
   */
  record Placement(Set<String> holders, int needed, long blocks) {}
}
