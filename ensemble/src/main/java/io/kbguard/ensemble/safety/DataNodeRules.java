package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What HDFS DataNodes can survive. A plan is safe if every block keeps a copy, and it can finish.
 */
final class DataNodeRules {
  private final Snapshot.DataNodes nodes;
  private final Situation situation;
  private final Plan plan;

  DataNodeRules(Snapshot.DataNodes nodes, Situation situation, Plan plan) {
    this.nodes = nodes;
    this.situation = situation;
    this.plan = plan;
  }

  /** Returns how many more nodes may fail before a block has no copy within reach. */
  static int bears(Snapshot.DataNodes nodes, Situation situation) {
    int going = (int) situation.named(situation.going()).stream().filter(Member::serves).count();
    return nodes
        .blocks()
        .filter(blocks -> blocks.missing() == 0)
        .map(blocks -> copies(nodes, blocks) - 1 - out(nodes, blocks).size())
        .map(spare -> spare < 0 ? spare : Math.max(0, spare - going))
        .orElse(-1);
  }

  /** Returns how many copies a block has, when all is well. */
  private static int copies(Snapshot.DataNodes nodes, Snapshot.Blocks blocks) {
    long holders =
        nodes.members().stream().filter(Member::serves).count() + out(nodes, blocks).size();
    return (int) Math.min(blocks.replication(), holders);
  }

  /** Returns the stopped nodes whose blocks have not been copied again yet. */
  private static List<Member> out(Snapshot.DataNodes nodes, Snapshot.Blocks blocks) {
    return nodes.members().stream()
        .filter(member -> member.vote() != Member.Vote.UNLISTED)
        .filter(
            member ->
                member.state() == Member.State.SILENT
                    || (member.state() == Member.State.DOWN && blocks.lowRedundancy() > 0))
        .toList();
  }

  Judgement judge() {
    return removal().and(this::restart);
  }

  private Judgement removal() {
    List<Member> lost =
        nodes.members().stream()
            .filter(member -> plan.destroys(member) && member.vote() != Member.Vote.UNLISTED)
            .toList();
    if (lost.isEmpty()) {
      return Judgement.SAFE;
    }
    if (nodes.blocks().isEmpty()) {
      return noActiveNameNode();
    }
    Snapshot.Blocks blocks = nodes.blocks().get();
    if (blocks.safeMode()) {
      return Judgement.deny(
          Reason.SAFE_MODE,
          plan.action()
              + " is unsafe while the NameNode is in safe mode, in which no block is copied",
          "Retry when safe mode has ended");
    }
    List<Member> serving = lost.stream().filter(Member::serves).toList();
    boolean decommissions = situation.traits().leaves() && plan.wipe().isEmpty();
    return requireAllBlocks(blocks)
        .and(
            () -> {
              if (serving.isEmpty()) {
                return discard(blocks);
              }
              return (plan.wipe().isEmpty() ? requireTakers(blocks, serving) : Judgement.SAFE)
                  .and(() -> decommissions ? Judgement.SAFE : keepCopy(blocks, serving.size()));
            })
        .and(
            () ->
                decommissions && serving.size() == lost.size()
                    ? Judgement.SAFE
                    : keepEveryBlock(blocks, lost))
        .and(
            () ->
                blocks.lowRedundancy() == 0
                    ? Judgement.SAFE
                    : Judgement.warn(
                        "too few copies are left of "
                            + Phrases.count(blocks.lowRedundancy(), "block")));
  }

  /**
   * No count shows whether a node holds the only copy of a block: a file may ask for one copy, and
   * the NameNode still counts the copies of a node that was wiped minutes ago.
   */
  private Judgement keepEveryBlock(Snapshot.Blocks blocks, List<Member> lost) {
    // The copies of a node that is declared dead no longer count, and no block is missing.
    if (lost.stream().allMatch(member -> !blocks.used().containsKey(member.name()))) {
      return Judgement.SAFE;
    }
    String advice =
        lost.stream().anyMatch(Member::serves)
            ? "Decommission the node first, as a rebuild without inPlace does"
            : "Bring the node back, or wait until the NameNode has declared it dead";
    if (blocks.placements().isEmpty()) {
      return Judgement.deny(
          Reason.LAST_COPY,
          plan.action()
              + " may destroy the last copy of a block: the NameNode's /fsck did not tell in time"
              + " where the blocks lie",
          advice);
    }
    Set<String> keepers =
        nodes.members().stream()
            .filter(member -> situation.isSound(member) && !plan.destroys(member))
            .map(Member::name)
            .collect(Collectors.toSet());
    long endangered =
        blocks.placements().get().stream()
            .filter(each -> Sets.intersection(each.holders(), keepers).size() < each.needed())
            .mapToLong(Snapshot.Placement::blocks)
            .sum();
    return endangered == 0
        ? Judgement.SAFE
        : Judgement.deny(
            Reason.LAST_COPY,
            "%s would leave %s with no copy on a working DataNode"
                .formatted(plan.action(), Phrases.count(endangered, "block")),
            advice + "; `hdfs fsck / -files -blocks -locations` shows the files");
  }

  /** The NameNode counts a stopped node's blocks as present for ten minutes. */
  private Judgement discard(Snapshot.Blocks blocks) {
    List<Member> unnoticed =
        out(nodes, blocks).stream()
            .filter(member -> member.state() == Member.State.SILENT)
            .toList();
    return unnoticed.isEmpty() || unnoticed.size() < copies(nodes, blocks)
        ? Judgement.SAFE
        : Phrases.shortOf(
            unnoticed,
            Reason.REPLICATION,
            plan.action() + " may destroy the last copy of a block",
            "");
  }

  private Judgement requireTakers(Snapshot.Blocks blocks, List<Member> leaving) {
    List<Member> takers =
        nodes.members().stream()
            .filter(member -> situation.isSound(member) && !plan.destroys(member))
            .toList();
    boolean replaced = plan.kind() == Plan.Kind.REBUILD;
    int usable = takers.size() + (replaced ? plan.join().size() : 0);
    if (usable < blocks.replication()) {
      return Phrases.shortOf(
          nodes.members().stream()
              .filter(member -> !situation.isSound(member) && !plan.destroys(member))
              .toList(),
          Reason.REPLICATION,
          "%s could never finish: it would leave %s for a replication factor of %d"
              .formatted(
                  plan.action(), Phrases.count(usable, "usable DataNode"), blocks.replication()),
          "Lower the replication factor of the cluster and of its files first");
    }
    long moved = bytes(blocks.used(), leaving);
    long room = bytes(blocks.free(), takers);
    return replaced || moved <= room
        ? Judgement.SAFE
        : Judgement.deny(
            Reason.NO_ROOM,
            "%s could never finish: %d MiB must move, and the other DataNodes have room for %d MiB"
                .formatted(plan.action(), moved >> 20, room >> 20),
            "Expand their volumes or delete data first");
  }

  private static long bytes(Map<String, Long> sizes, List<Member> members) {
    return members.stream().mapToLong(member -> sizes.getOrDefault(member.name(), 0L)).sum();
  }

  private Judgement restart() {
    Judgement verdict = nodes.blocks().map(this::restart).orElseGet(this::restartUnseen);
    return !verdict.allowed() && situation.mayCure(plan) ? Phrases.cure(plan, situation) : verdict;
  }

  private Judgement restartUnseen() {
    if (situation.unready().containsAll(plan.down())) {
      return Judgement.SAFE;
    }
    boolean changes = plan.kind() == Plan.Kind.CHANGE || plan.kind() == Plan.Kind.STEP;
    return changes && !situation.isElecting() ? noActiveNameNode().relaxed() : noActiveNameNode();
  }

  private Judgement restart(Snapshot.Blocks blocks) {
    int stopped = (int) situation.named(plan.down()).stream().filter(situation::isSound).count();
    if (stopped == 0) {
      return Judgement.SAFE;
    }
    // With every node up, no wait brings a missing block back.
    boolean futile = plan.isOnePod() && nodes.members().stream().allMatch(Member::serves);
    return (futile ? requireAllBlocks(blocks).relaxed() : requireAllBlocks(blocks))
        .and(
            () ->
                copies(nodes, blocks) == 1 && away(blocks).isEmpty()
                    ? Judgement.warn(
                        plan.action() + " means an outage, since each block has one copy")
                    : keepCopy(blocks, Math.min(plan.atOnce(), stopped)));
  }

  private List<Member> away(Snapshot.Blocks blocks) {
    return Stream.concat(
            out(nodes, blocks).stream(),
            situation.named(situation.going()).stream().filter(Member::serves))
        .toList();
  }

  private Judgement keepCopy(Snapshot.Blocks blocks, int together) {
    List<Member> away = away(blocks);
    int copies = copies(nodes, blocks);
    return away.size() + together < copies
        ? Judgement.SAFE
        : Phrases.shortOf(
            away,
            Reason.REPLICATION,
            "%s would have %s out at once, and a block is on only %d"
                .formatted(
                    plan.action(), Phrases.count(away.size() + together, "DataNode"), copies),
            "Take fewer at once");
  }

  private Judgement requireAllBlocks(Snapshot.Blocks blocks) {
    return blocks.missing() == 0
        ? Judgement.SAFE
        : Judgement.deny(
            Reason.MISSING_BLOCKS,
            plan.action()
                + " is unsafe while HDFS has "
                + Phrases.count(blocks.missing(), "missing block"),
            "Bring the stopped DataNodes back, or deal with the files that `hdfs fsck /` lists");
  }

  private Judgement noActiveNameNode() {
    List<Member> active = nodes.nameNodes().stream().filter(Member::leads).toList();
    if (active.size() > 1) {
      return Judgement.deny(
          Reason.SPLIT,
          plan.action() + " is unsafe while " + Phrases.names(active) + " are all active",
          "Make all but one of them standby");
    }
    return situation.isElecting()
        ? Phrases.electing(plan, "HDFS has no active NameNode")
        : Judgement.deny(
            Reason.NO_QUORUM,
            plan.action() + " is unsafe while HDFS has no active NameNode",
            "Repair the NameNodes first");
  }
}
