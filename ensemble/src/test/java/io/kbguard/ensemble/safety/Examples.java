package io.kbguard.ensemble.safety;

import io.kbguard.ensemble.UnknownEngine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds ensembles and plans from short descriptions. */
final class Examples {
  static final MembershipPolicy PLAIN =
      new MembershipPolicy(MembershipPolicy.Growth.VOTES_FIRST, true);

  private Examples() {}

  /**
   * One letter a member, named m0, m1 and so on: Leader, Follower, Behind, Waiting for a leader,
   * Down, Silent, X for a stray, Observer, and Unlisted.
   */
  static List<MemberStatus> members(String letters) {
    return IntStream.range(0, letters.length())
        .mapToObj(i -> member("m" + i, letters.charAt(i)))
        .toList();
  }

  static MemberStatus member(String name, char letter) {
    MemberStatus.State state =
        switch (letter) {
          case 'B' -> MemberStatus.State.LAGGING;
          case 'W' -> MemberStatus.State.NOT_SERVING;
          case 'D', 'U' -> MemberStatus.State.DOWN;
          case 'S' -> MemberStatus.State.SILENT;
          case 'X' -> MemberStatus.State.STRAY;
          default -> MemberStatus.State.SERVING;
        };
    MemberStatus.Vote vote =
        Map.of('O', MemberStatus.Vote.NON_VOTER, 'U', MemberStatus.Vote.UNLISTED)
            .getOrDefault(letter, MemberStatus.Vote.VOTER);
    return new MemberStatus(name, "", "", letter == 'L', vote, state, OptionalLong.empty(), "");
  }

  static EnsembleStatus quorum(String letters) {
    return quorum(letters, letters.contains("L") ? Snapshot.Status.LED : Snapshot.Status.NO_LEADER);
  }

  static EnsembleStatus quorum(String letters, Snapshot.Status status) {
    return of(Snapshot.ofVoters(members(letters), status, "the evidence"));
  }

  /** Returns members of which each L is a primary. */
  static EnsembleStatus asking(String letters, SafetyQuestion question) {
    Snapshot.Status status =
        List.of(Snapshot.Status.NO_LEADER, Snapshot.Status.LED, Snapshot.Status.SPLIT)
            .get((int) letters.chars().filter(letter -> letter == 'L').count());
    return of(Snapshot.of(members(letters), status, "the evidence", question));
  }

  static EnsembleStatus of(Snapshot snapshot) {
    return EnsembleStatus.of(UnknownEngine.INSTANCE, snapshot, PLAIN, Duration.ZERO);
  }

  static EnsembleStatus with(EnsembleStatus given, MembershipPolicy.Growth growth, boolean leaves) {
    return copy(
        given,
        new MembershipPolicy(growth, leaves),
        given.unready(),
        given.unjoined(),
        given.leaderless());
  }

  static EnsembleStatus unready(EnsembleStatus given, String... names) {
    return copy(given, given.membership(), Set.of(names), given.unjoined(), given.leaderless());
  }

  static EnsembleStatus unjoined(EnsembleStatus given, String... names) {
    return copy(given, given.membership(), given.unready(), Set.of(names), given.leaderless());
  }

  static EnsembleStatus later(EnsembleStatus given) {
    return copy(
        given, given.membership(), given.unready(), given.unjoined(), Duration.ofSeconds(31));
  }

  private static EnsembleStatus copy(
      EnsembleStatus given,
      MembershipPolicy membership,
      Set<String> unready,
      Set<String> unjoined,
      Duration leaderless) {
    return new EnsembleStatus(
        "",
        given.engine(),
        given.snapshot(),
        membership,
        unready,
        given.going(),
        unjoined,
        leaderless);
  }

  static Plan roll(Plan.Kind kind, int members, int atOnce) {
    return Plan.of("restart", kind)
        .stopping(IntStream.range(0, members).mapToObj(i -> "m" + i).toList(), atOnce);
  }

  static Plan restart(int members) {
    return roll(Plan.Kind.ROUTINE, members, 1);
  }

  static Plan evict(String name) {
    return Plan.of("eviction", Plan.Kind.EVICTION).stopping(Set.of(name), 1);
  }

  static Plan step(String name) {
    return Plan.of("replacement", Plan.Kind.STEP).stopping(Set.of(name), 1);
  }

  static Plan remove(String... names) {
    return Plan.of("scale-in", Plan.Kind.ROUTINE).removing(Set.of(names));
  }

  static Plan wipe(String... names) {
    return Plan.of("rebuild", Plan.Kind.REBUILD).wiping(Set.of(names));
  }

  static Plan add(String... names) {
    return Plan.of("scale-out", Plan.Kind.ROUTINE).adding(Set.of(names));
  }

  /** Returns "allow", "warn", or the reason of the denial. */
  static String outcome(Verdict judgement) {
    return judgement
        .denial()
        .map(denial -> denial.reason().id())
        .orElse(judgement.warnings().isEmpty() ? "allow" : "warn");
  }

  static String verdict(EnsembleStatus status, Plan plan) {
    return outcome(Safety.judge(status, plan));
  }
}
