package io.kbguard.ensemble.safety;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds situations from short descriptions. */
final class Scenes {
  static final Traits PLAIN = new Traits(Traits.Growth.VOTES_FIRST, true);

  private Scenes() {}

  /**
   * One letter a member, named m0, m1 and so on: Leader, Follower, Behind, Waiting for a leader,
   * Down, Silent, X for a stray, Observer, and Unlisted.
   */
  static List<Member> members(String letters) {
    return IntStream.range(0, letters.length())
        .mapToObj(i -> member("m" + i, letters.charAt(i)))
        .toList();
  }

  static Member member(String name, char letter) {
    Member.State state =
        switch (letter) {
          case 'B' -> Member.State.LAGGING;
          case 'W' -> Member.State.NOT_SERVING;
          case 'D', 'U' -> Member.State.DOWN;
          case 'S' -> Member.State.SILENT;
          case 'X' -> Member.State.STRAY;
          default -> Member.State.SERVING;
        };
    Member.Vote vote =
        Map.of('O', Member.Vote.NON_VOTER, 'U', Member.Vote.UNLISTED)
            .getOrDefault(letter, Member.Vote.VOTER);
    return new Member(name, "", "", letter == 'L', vote, state, OptionalLong.empty(), "");
  }

  static Situation quorum(String letters) {
    return quorum(
        letters,
        letters.contains("L") ? Snapshot.Quorum.Status.COMMITS : Snapshot.Quorum.Status.NO_LEADER);
  }

  static Situation quorum(String letters, Snapshot.Quorum.Status status) {
    return of(new Snapshot.Quorum(members(letters), status, "the evidence"));
  }

  static Situation of(Snapshot snapshot) {
    return new Situation(snapshot, PLAIN, Set.of(), Set.of(), Set.of(), Duration.ZERO);
  }

  static Situation with(Situation given, Traits.Growth growth, boolean leaves) {
    return new Situation(
        given.snapshot(),
        new Traits(growth, leaves),
        given.unready(),
        given.going(),
        given.unjoined(),
        given.leaderless());
  }

  static Situation unready(Situation given, String... names) {
    return new Situation(
        given.snapshot(),
        given.traits(),
        Set.of(names),
        given.going(),
        given.unjoined(),
        given.leaderless());
  }

  static Situation unjoined(Situation given, String... names) {
    return new Situation(
        given.snapshot(),
        given.traits(),
        given.unready(),
        given.going(),
        Set.of(names),
        given.leaderless());
  }

  static Situation later(Situation given) {
    return new Situation(
        given.snapshot(),
        given.traits(),
        given.unready(),
        given.going(),
        given.unjoined(),
        Duration.ofSeconds(31));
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
  static String outcome(Judgement judgement) {
    return judgement
        .denial()
        .map(denial -> denial.reason().id())
        .orElse(judgement.warnings().isEmpty() ? "allow" : "warn");
  }

  static String verdict(Situation situation, Plan plan) {
    return outcome(Safety.judge(situation, plan));
  }
}
