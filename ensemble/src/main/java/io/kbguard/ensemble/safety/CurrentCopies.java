package io.kbguard.ensemble.safety;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import io.kbguard.ensemble.safety.MemberStatus.State;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Does all data keep enough copies, in an engine that tells which members hold a current copy of
 * each piece? A member that lags may still be current for some pieces, so only the placements say
 * what its loss costs.
 *
 * @param piece what the engine calls a piece of data
 * @param placements each with the number of pieces that lie so
 * @param dataMembers the members that can take over the pieces of one that is drained
 */
public record CurrentCopies(String piece, Multiset<Placement> placements, Set<String> dataMembers)
    implements SafetyQuestion {
  /** How the copies of a piece work together. */
  public enum Kind {
    /** The engine sets a number of copies that must be current. */
    REPLICATED,
    /** The copies vote, so that fewer are needed once a holder has left. */
    VOTING,
    /** The piece holds no data now. */
    EMPTY
  }

  /**
   * Where a piece lies.
   *
   * @param holders the members that have a copy, or may have, current or not
   * @param current those whose copy the engine takes for current
   * @param copies how many are current when all is well
   * @param needed how many must be current for the piece to take writes
   */
  public record Placement(
      Set<String> holders, Set<String> current, int copies, int needed, Kind kind) {
    /** Whether it lacks nothing, and yet cannot spare a copy. */
    boolean hasNoneToSpare(EnsembleStatus status) {
      return copies <= needed
          && current.size() >= copies
          && Collections.disjoint(current, status.going())
          && status.named(current).stream().noneMatch(status::isDead);
    }
  }

  private static Set<String> names(EnsembleStatus status, Predicate<MemberStatus> test) {
    return status.where(test).stream().map(MemberStatus::name).collect(Collectors.toSet());
  }

  private static boolean works(MemberStatus member) {
    return member.serves() || member.state() == State.LAGGING;
  }

  /** Returns the members that work, and will go on doing so. */
  private static Set<String> staying(EnsembleStatus status) {
    return names(status, member -> works(member) && !status.going().contains(member.name()));
  }

  private List<Placement> where(Predicate<Placement> test) {
    return placements.elementSet().stream().filter(test).toList();
  }

  private String count(List<Placement> some) {
    return Explanations.count(some.stream().mapToLong(placements::count).sum(), piece);
  }

  @Override
  public SafetyQuestion narrowedTo(Set<String> own) {
    return new CurrentCopies(
        piece,
        Multisets.filter(
            placements,
            each ->
                !Collections.disjoint(
                    each.holders().isEmpty() ? dataMembers : each.holders(), own)),
        dataMembers);
  }

  @Override
  public SafetyQuestion withRecovered(Set<String> members) {
    Multiset<Placement> later = HashMultiset.create();
    placements.forEachEntry(
        (each, count) -> {
          Set<String> current =
              Sets.union(each.current(), Sets.intersection(each.holders(), members));
          later.add(
              new Placement(
                  each.holders(), Set.copyOf(current), each.copies(), each.needed(), each.kind()),
              count);
        });
    return new CurrentCopies(piece, later, dataMembers);
  }

  private List<Placement> unavailable(EnsembleStatus status) {
    Set<String> working = names(status, CurrentCopies::works);
    return where(
        each ->
            each.kind() != Kind.EMPTY
                && Sets.intersection(each.current(), working).size() < each.needed());
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    if (!status.snapshot().isLed() || !unavailable(status).isEmpty()) {
      return OptionalInt.of(-1);
    }
    Set<String> staying = staying(status);
    return where(each -> each.kind() != Kind.EMPTY).stream()
        .mapToInt(each -> Sets.intersection(each.current(), staying).size() - each.needed())
        .map(spare -> Math.max(0, spare))
        .min();
  }

  @Override
  public String outage(EnsembleStatus status) {
    return status.snapshot().isLed()
        ? "too few copies are left of " + count(unavailable(status))
        : status.snapshot().detail();
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    Set<String> lost =
        names(status, each -> plan.destroys(each) && !status.unjoined().contains(each.name()));
    if (!status.snapshot().isLed()) {
      return withoutLeader(status, plan, lost);
    }
    Set<String> drained =
        status.membership().drains()
            ? names(status, each -> works(each) && plan.leave().contains(each.name()))
            : Set.of();
    return drain(status, plan, drained, lost)
        .and(() -> keepEveryPiece(status, plan, drained, lost))
        .and(() -> keepWritable(status, plan, drained, lost))
        .and(() -> Explanations.unlessCure(restart(status, plan, lost), plan, status));
  }

  /** With no leader, nobody knows which copies are current, and no piece can move. */
  private static Verdict withoutLeader(EnsembleStatus status, Plan plan, Set<String> lost) {
    List<MemberStatus> voters = Majority.voters(status);
    List<MemberStatus> counted = voters.isEmpty() ? status.members() : voters;
    LeaderChecks checks = new LeaderChecks(status, plan, counted, counted.size() / 2 + 1, "voter");
    if (!lost.isEmpty()) {
      return checks.requireHealth();
    }
    return status.named(plan.down()).stream().noneMatch(each -> each.state().answered())
        ? Verdict.SAFE
        : Explanations.unlessCure(checks.restartWithoutLeader(), plan, status);
  }

  private Verdict drain(EnsembleStatus status, Plan plan, Set<String> drained, Set<String> lost) {
    List<Placement> moved = where(each -> !Collections.disjoint(each.current(), drained));
    int room =
        Sets.difference(Sets.intersection(dataMembers, staying(status)), lost).size()
            + (plan.kind() == Plan.Kind.REBUILD ? plan.join().size() : 0);
    if (!moved.isEmpty() && room == 0) {
      return Verdict.deny(
          DenialReason.REPLICATION,
          "%s could never finish: no member would be left to take over %s"
              .formatted(plan.action(), count(moved)),
          "Add a member that holds data first");
    }
    List<Placement> crowded = moved.stream().filter(each -> each.copies() > room).toList();
    return crowded.isEmpty()
        ? Verdict.SAFE
        : Verdict.warn(
            "the drain may not finish: %s would be left for the copies of %s"
                .formatted(Explanations.count(room, "member"), count(crowded)));
  }

  private Verdict keepEveryPiece(
      EnsembleStatus status, Plan plan, Set<String> drained, Set<String> lost) {
    Set<String> keepers = Sets.difference(names(status, CurrentCopies::works), lost);
    List<Placement> endangered =
        where(
            each ->
                each.kind() != Kind.EMPTY
                    && !Collections.disjoint(each.holders(), lost)
                    && Collections.disjoint(each.current(), drained)
                    && Collections.disjoint(each.current(), keepers));
    return endangered.isEmpty()
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.LAST_COPY,
            "%s would leave %s with no current copy on a working member"
                .formatted(plan.action(), count(endangered)),
            "Give each of them a copy on another member first");
  }

  private Verdict keepWritable(
      EnsembleStatus status, Plan plan, Set<String> drained, Set<String> lost) {
    Set<String> alive = Sets.intersection(lost, names(status, each -> !status.isDead(each)));
    Set<String> keepers = Sets.difference(staying(status), lost);
    List<Placement> thinned =
        where(
            each ->
                each.kind() != Kind.EMPTY
                    && !Collections.disjoint(each.current(), alive)
                    && Collections.disjoint(each.current(), drained));
    List<Placement> stalled =
        thinned.stream()
            .filter(
                each ->
                    Sets.intersection(each.current(), keepers).size()
                        < neededAfter(each, status, plan))
            .toList();
    if (!stalled.isEmpty()) {
      return plan.leave().isEmpty()
          ? outageOf(stalled, status, plan)
          : tooFew(stalled, status, plan, "Give each of them a copy on another member first");
    }
    List<Placement> unreplaced =
        thinned.stream().filter(each -> each.kind() == Kind.REPLICATED).toList();
    return unreplaced.isEmpty() || plan.leave().isEmpty()
        ? Verdict.SAFE
        : Verdict.warn(
            "%s takes a copy from each of %s, and does not move it first"
                .formatted(plan.action(), count(unreplaced)));
  }

  /** A holder stops before it leaves, so the last to leave still counts when it is voted out. */
  private static int neededAfter(Placement placement, EnsembleStatus status, Plan plan) {
    int leaving = Sets.intersection(placement.holders(), plan.leave()).size();
    return placement.kind() == Kind.VOTING && status.membership().leaves() && leaving > 0
        ? (placement.copies() - leaving + 1) / 2 + 1
        : placement.needed();
  }

  /** A member that is not heard may still be what keeps a piece writable. */
  private Verdict restart(EnsembleStatus status, Plan plan, Set<String> lost) {
    Set<String> down =
        names(status, each -> plan.down().contains(each.name()) && !status.isDead(each));
    Set<String> keepers = Sets.difference(staying(status), lost);
    List<Placement> stalled =
        where(
            each -> {
              Set<String> current = Sets.intersection(each.current(), keepers);
              int stopping = Math.min(plan.atOnce(), Sets.intersection(current, down).size());
              return each.kind() != Kind.EMPTY
                  && !Collections.disjoint(each.current(), down)
                  && current.size() - stopping < each.needed();
            });
    return stalled.isEmpty() ? Verdict.SAFE : outageOf(stalled, status, plan);
  }

  private Verdict outageOf(List<Placement> stalled, EnsembleStatus status, Plan plan) {
    List<Placement> avoidable =
        stalled.stream().filter(each -> !each.hasNoneToSpare(status)).toList();
    return avoidable.isEmpty()
        ? Verdict.warnOfOutage(
            "%s means an outage of %s, which cannot be avoided with so few copies"
                .formatted(plan.action(), count(stalled)))
        : tooFew(
            avoidable, status, plan, "Wait until each has all its copies, or take fewer at once");
  }

  private Verdict tooFew(
      List<Placement> stalled, EnsembleStatus status, Plan plan, String ifNoneIsSick) {
    Set<String> holders =
        stalled.stream().flatMap(each -> each.holders().stream()).collect(Collectors.toSet());
    return Explanations.shortOf(
        status.named(holders).stream().filter(each -> !status.isSound(each)).toList(),
        DenialReason.REPLICATION,
        "%s would leave %s without the %d current %s needed"
            .formatted(
                plan.action(),
                count(stalled),
                stalled.get(0).needed(),
                stalled.get(0).needed() == 1 ? "copy" : "copies"),
        ifNoneIsSick);
  }
}
