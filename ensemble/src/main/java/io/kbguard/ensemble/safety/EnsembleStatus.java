package io.kbguard.ensemble.safety;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.ProbeFailure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;

/**
 * How one ensemble is: a snapshot, and what is known of the members from outside the engine.
 *
 * @param name that of its Component; empty for members that were given by address
 * @param unready the members whose pod is missing, Pending or not Ready
 * @param going those that are being deleted, or that another request has been cleared to take down
 * @param unjoined those that a scale-out has created, and whose join has not succeeded
 * @param leaderless for how long there has been no leader, as far as anyone has seen
 */
public record EnsembleStatus(
    String name,
    Engine engine,
    Snapshot snapshot,
    MembershipPolicy membership,
    Set<String> unready,
    Set<String> going,
    Set<String> unjoined,
    Duration leaderless) {
  /** An election that takes longer than this is taken for a loss of quorum. */
  static final Duration ELECTION = Duration.ofSeconds(30);

  /** Returns the status of members that have no pods, so that only the engine's word counts. */
  public static EnsembleStatus of(
      Engine engine, Snapshot snapshot, MembershipPolicy membership, Duration leaderless) {
    return new EnsembleStatus(
        "", engine, snapshot, membership, Set.of(), Set.of(), Set.of(), leaderless);
  }

  public EnsembleStatus withSnapshot(Snapshot other) {
    return new EnsembleStatus(
        name, engine, other, membership, unready, going, unjoined, leaderless);
  }

  public EnsembleStatus withGoing(Set<String> others) {
    return new EnsembleStatus(
        name, engine, snapshot, membership, unready, others, unjoined, leaderless);
  }

  public EnsembleStatus withMembership(MembershipPolicy other) {
    return new EnsembleStatus(name, engine, snapshot, other, unready, going, unjoined, leaderless);
  }

  /** Returns the members without the pods of other Components. */
  public List<MemberStatus> ownMembers() {
    return where(member -> !snapshot.neighbours().contains(member.name()));
  }

  public List<MemberStatus> members() {
    return snapshot.members();
  }

  public List<MemberStatus> where(Predicate<MemberStatus> test) {
    return members().stream().filter(test).toList();
  }

  public List<MemberStatus> named(Set<String> names) {
    return where(member -> names.contains(member.name()));
  }

  /** Whether a member's process is known not to run, as opposed to not being heard. */
  public boolean isDead(MemberStatus member) {
    return member.state() == MemberStatus.State.DOWN
        || (member.state() == MemberStatus.State.SILENT && unready.contains(member.name()));
  }

  /** Whether a member serves, and will go on doing so. */
  public boolean isSound(MemberStatus member) {
    return member.serves() && !going.contains(member.name());
  }

  /** Whether a member serves, but is Terminating or has been cleared to go down. */
  public boolean isStopping(MemberStatus member) {
    return member.serves() && !isSound(member);
  }

  public boolean neverJoined(MemberStatus member) {
    return member.vote() == MemberStatus.Vote.UNLISTED
        || (unjoined.contains(member.name()) && !member.serves());
  }

  /** Whether a member's state is unknown for a cause that lies with the asker. */
  public boolean isUnknown(MemberStatus member) {
    return ProbeFailure.TOO_SLOW.describes(member)
        || (ProbeFailure.isNotAsked(member) && !unready.contains(member.name()));
  }

  /** Whether the time without a leader is still short enough for an election. */
  public boolean isElecting() {
    return leaderless.compareTo(ELECTION) < 0;
  }

  /** Whether a plan destroys the data of every member that has joined. */
  boolean losesEveryVolumeIn(Plan plan) {
    List<MemberStatus> joined = where(member -> !neverJoined(member));
    return !joined.isEmpty() && joined.stream().allMatch(plan::destroys);
  }

  /** Whether a plan may be the revert of a bad roll. */
  boolean mayCure(Plan plan) {
    return plan.kind() == Plan.Kind.CHANGE && !snapshot.neighbours().containsAll(unready);
  }

  /** Whether the engine has a probe, and yet has told nothing. */
  public boolean isUnreached() {
    return !engine.equals(UnknownEngine.INSTANCE)
        && (snapshot.presumed().isPresent() || !snapshot.answered());
  }

  /** Whether nothing is known against any member, but some could not be asked to the end. */
  public boolean isUnfinished() {
    List<MemberStatus> doubtful = where(member -> !member.serves());
    return !doubtful.isEmpty() && doubtful.stream().allMatch(this::isUnknown);
  }

  /** Whether every member serves, and the engine has nothing to complain of. */
  public boolean isHealthy() {
    return outage().isEmpty()
        && ownMembers().stream().allMatch(this::isSound)
        && snapshot.alarm().isEmpty();
  }

  /** Returns how many more members may fail, if that is known. Below zero, it does not work now. */
  public OptionalInt failuresTolerated() {
    return snapshot.questions().stream()
        .flatMapToInt(question -> question.failuresTolerated(this).stream())
        .min();
  }

  /** The same, unless it would rest on members that told nothing, or not enough. */
  public OptionalInt knownTolerance() {
    return snapshot.presumed().isPresent() || !(isUnreached() || isUnfinished())
        ? failuresTolerated()
        : OptionalInt.empty();
  }

  /** Says why the ensemble does not work now, if it does not. */
  public Optional<String> outage() {
    return snapshot.questions().stream()
        .filter(question -> question.failuresTolerated(this).orElse(0) < 0)
        .map(question -> question.outage(this))
        .findFirst();
  }
}
