package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.function.Predicate;

/**
 * The members that count, and how many of them must serve.
 *
 * @param byMajority false for NameNodes, of which one is enough
 */
record Headcount(
    List<Member> voters, boolean byMajority, Snapshot.Quorum.Status status, String detail) {
  static Headcount of(Snapshot.Quorum quorum, Situation situation) {
    // With no list to go by, every member that has ever joined is taken for a voter.
    List<Member> voters =
        quorum.members().stream()
            .filter(
                member ->
                    member.vote() == Member.Vote.VOTER
                        || (member.vote() == Member.Vote.UNKNOWN && !situation.neverJoined(member)))
            .toList();
    return new Headcount(voters, true, quorum.status(), quorum.detail());
  }

  static Headcount of(Snapshot.NameNodes nameNodes, Situation situation) {
    List<Member> members =
        nameNodes.members().stream().filter(member -> !situation.neverJoined(member)).toList();
    List<Member> active = members.stream().filter(Member::leads).toList();
    return switch (active.size()) {
      case 0 -> new Headcount(members, false, Snapshot.Quorum.Status.NO_LEADER, "none is active");
      case 1 -> new Headcount(members, false, Snapshot.Quorum.Status.COMMITS, "");
      default ->
          new Headcount(
              members,
              false,
              Snapshot.Quorum.Status.SPLIT,
              Phrases.names(active) + " are all active");
    };
  }

  int size() {
    return voters.size();
  }

  int needed() {
    return neededOf(size());
  }

  int neededOf(int listed) {
    return byMajority ? listed / 2 + 1 : 1;
  }

  /** Whether a list of this size stops when any one member does. */
  boolean isFragile(int listed) {
    return listed - 1 < neededOf(listed);
  }

  boolean commits() {
    return status == Snapshot.Quorum.Status.COMMITS;
  }

  List<Member> where(Predicate<Member> test) {
    return voters.stream().filter(test).toList();
  }

  int count(Predicate<Member> test) {
    return where(test).size();
  }

  String noun() {
    return byMajority ? "voter" : "NameNode";
  }

  /** Returns, for example, "1 of 3 voters, 2 needed". */
  String tally(int serving, int listed) {
    return "%d of %s, %d needed"
        .formatted(Math.max(0, serving), Phrases.count(listed, noun()), neededOf(listed));
  }
}
