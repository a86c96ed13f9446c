package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Does every piece of data keep enough copies? A plan is safe if each piece has a copy within reach
 * at every moment, and if the data of a member that leaves has somewhere to go.
 *
 * <p>A holder that is {@code SILENT} has stopped, while the engine still counts its copies.
 *
 * @param holder what the engine calls a member that holds data
 * @param piece what it calls a piece of data
 * @param replication how many copies a piece should have
 * @param missing how many pieces have no copy within reach
 * @param underReplicated how many have fewer than they should
 * @param disks those of the holders whose copies the engine counts, by name
 * @param placements where the pieces lie; empty unless that was asked, and told in time
 */
public record DataCopies(
    String holder,
    String piece,
    int replication,
    long missing,
    long underReplicated,
    Map<String, DiskUsage> disks,
    Optional<List<Placement>> placements)
    implements SafetyQuestion {
  /** The bytes that a holder uses, and those that it has room for. */
  public record DiskUsage(long used, long free) {}

  /**
   * Pieces that lie on the same holders.
   *
   * @param holders their names. A copy on a holder that is no member any more is left out
   * @param needed how many of them it takes to read such a piece: 1, or more under erasure coding
   */
  public record Placement(Set<String> holders, int needed, long pieces) {}

  /** Returns the holders whose data a plan removes. */
  public static List<MemberStatus> destroyed(EnsembleStatus status, Plan plan) {
    return status.where(
        member -> plan.destroys(member) && member.vote() != MemberStatus.Vote.UNLISTED);
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    int spare = copies(status) - 1 - stopped(status).size();
    return OptionalInt.of(
        missing > 0 || spare < 0
            ? -1
            : Math.max(0, spare - status.where(status::isStopping).size()));
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "some " + piece + "s may have no copy within reach";
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    return removal(status, plan)
        .and(() -> Explanations.unlessCure(restart(status, plan), plan, status));
  }

  /** Returns how many copies a piece has, when all is well. */
  private int copies(EnsembleStatus status) {
    return Math.min(
        replication, status.where(MemberStatus::serves).size() + stopped(status).size());
  }

  /** Returns the stopped holders whose pieces have not been copied again yet. */
  private List<MemberStatus> stopped(EnsembleStatus status) {
    return status.where(
        member ->
            member.vote() != MemberStatus.Vote.UNLISTED
                && (member.state() == MemberStatus.State.SILENT
                    || (member.state() == MemberStatus.State.DOWN && underReplicated > 0)));
  }

  private List<MemberStatus> outOfReach(EnsembleStatus status) {
    return Stream.concat(stopped(status).stream(), status.where(status::isStopping).stream())
        .toList();
  }

  private static List<MemberStatus> keepers(EnsembleStatus status, Plan plan) {
    return status.where(member -> status.isSound(member) && !plan.destroys(member));
  }

  private Verdict removal(EnsembleStatus status, Plan plan) {
    List<MemberStatus> lost = destroyed(status, plan);
    if (lost.isEmpty()) {
      return Verdict.SAFE;
    }
    List<MemberStatus> serving = lost.stream().filter(MemberStatus::serves).toList();
    boolean handsOver = status.membership().leaves() && plan.wipe().isEmpty();
    Verdict verdict = requireNoneMissing(plan);
    if (serving.isEmpty()) {
      verdict = verdict.and(() -> discardStopped(status, plan));
    }
    if (!serving.isEmpty() && plan.wipe().isEmpty()) {
      verdict = verdict.and(() -> requireRoom(status, plan, serving));
    }
    if (!serving.isEmpty() && !handsOver) {
      verdict = verdict.and(() -> keepOneWithinReach(status, plan, serving.size()));
    }
    if (!handsOver || serving.size() < lost.size()) {
      verdict = verdict.and(() -> keepEveryPiece(status, plan, lost));
    }
    return verdict.and(
        () ->
            underReplicated == 0
                ? Verdict.SAFE
                : Verdict.warn(
                    "too few copies are left of " + Explanations.count(underReplicated, piece)));
  }

  /**
   * No count shows whether a holder has the only copy of a piece: one piece may ask for one copy,
   * and the engine may still count the copies of a holder that was wiped minutes ago.
   */
  private Verdict keepEveryPiece(EnsembleStatus status, Plan plan, List<MemberStatus> lost) {
    // The copies of a holder that is declared dead no longer count, and nothing is missing.
    if (lost.stream().noneMatch(member -> disks.containsKey(member.name()))) {
      return Verdict.SAFE;
    }
    String advice =
        lost.stream().anyMatch(MemberStatus::serves)
            ? "Decommission the node first, as a rebuild without inPlace does"
            : "Bring the node back, or wait until the engine has declared it dead";
    if (placements.isEmpty()) {
      return Verdict.deny(
          DenialReason.LAST_COPY,
          "%s may destroy the last copy of a %s: the engine did not tell in time where the %2$ss lie"
              .formatted(plan.action(), piece),
          advice);
    }
    Set<String> keepers =
        keepers(status, plan).stream().map(MemberStatus::name).collect(Collectors.toSet());
    long endangered =
        placements.get().stream()
            .filter(each -> Sets.intersection(each.holders(), keepers).size() < each.needed())
            .mapToLong(Placement::pieces)
            .sum();
    return endangered == 0
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.LAST_COPY,
            "%s would leave %s with no copy on a working %s"
                .formatted(plan.action(), Explanations.count(endangered, piece), holder),
            advice);
  }

  private Verdict discardStopped(EnsembleStatus status, Plan plan) {
    List<MemberStatus> stillCounted =
        stopped(status).stream()
            .filter(member -> member.state() == MemberStatus.State.SILENT)
            .toList();
    return stillCounted.isEmpty() || stillCounted.size() < copies(status)
        ? Verdict.SAFE
        : Explanations.shortOf(
            stillCounted,
            DenialReason.REPLICATION,
            plan.action() + " may destroy the last copy of a " + piece,
            "");
  }

  private Verdict requireRoom(EnsembleStatus status, Plan plan, List<MemberStatus> leaving) {
    List<MemberStatus> keepers = keepers(status, plan);
    boolean replaced = plan.kind() == Plan.Kind.REBUILD;
    int usable = keepers.size() + (replaced ? plan.join().size() : 0);
    if (usable < replication) {
      return Explanations.shortOf(
          status.where(member -> !status.isSound(member) && !plan.destroys(member)),
          DenialReason.REPLICATION,
          "%s could never finish: it would leave %s for a replication factor of %d"
              .formatted(
                  plan.action(), Explanations.count(usable, "usable " + holder), replication),
          "Lower the replication factor of the cluster and of its data first");
    }
    long moved = disksOf(leaving).mapToLong(DiskUsage::used).sum();
    long room = disksOf(keepers).mapToLong(DiskUsage::free).sum();
    return replaced || moved <= room
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.NO_ROOM,
            "%s could never finish: %d MiB must move, and the other %ss have room for %d MiB"
                .formatted(plan.action(), moved >> 20, holder, room >> 20),
            "Expand their volumes or delete data first");
  }

  private Stream<DiskUsage> disksOf(List<MemberStatus> members) {
    return members.stream().flatMap(member -> Stream.ofNullable(disks.get(member.name())));
  }

  private Verdict restart(EnsembleStatus status, Plan plan) {
    int stopping = (int) status.named(plan.down()).stream().filter(status::isSound).count();
    if (stopping == 0) {
      return Verdict.SAFE;
    }
    // With every holder up, no wait brings a missing piece back.
    boolean futile = plan.isOnePod() && status.members().stream().allMatch(MemberStatus::serves);
    return (futile ? requireNoneMissing(plan).relaxed() : requireNoneMissing(plan))
        .and(
            () ->
                copies(status) == 1 && outOfReach(status).isEmpty()
                    ? Verdict.warnOfOutage(
                        "%s means an outage, since each %s has one copy"
                            .formatted(plan.action(), piece))
                    : keepOneWithinReach(status, plan, Math.min(plan.atOnce(), stopping)));
  }

  private Verdict keepOneWithinReach(EnsembleStatus status, Plan plan, int together) {
    List<MemberStatus> away = outOfReach(status);
    int out = away.size() + together;
    return out < copies(status)
        ? Verdict.SAFE
        : Explanations.shortOf(
            away,
            DenialReason.REPLICATION,
            "%s would have %s out at once, and a %s is on only %d"
                .formatted(plan.action(), Explanations.count(out, holder), piece, copies(status)),
            "Take fewer at once");
  }

  private Verdict requireNoneMissing(Plan plan) {
    return missing == 0
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.MISSING_BLOCKS,
            plan.action() + " is unsafe with " + Explanations.count(missing, "missing " + piece),
            "Bring the stopped " + holder + "s back");
  }
}
