package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A snapshot, and what is known of the members from outside the engine.
 *
 * @param unready those whose pod is missing, Pending or not Ready
 * @param going those that are being deleted, or that another request has been cleared to take down
 * @param unjoined those that a scale-out has created, and whose join has not succeeded
 * @param leaderless for how long there has been no leader, as far as anyone has seen
 */
public record Situation(
    Snapshot snapshot,
    Traits traits,
    Set<String> unready,
    Set<String> going,
    Set<String> unjoined,
    Duration leaderless) {

  /** An election that takes longer than this is taken for a loss of quorum. */
  static final Duration ELECTION = Duration.ofSeconds(30);

  /** Whether a member's process is known not to run, as opposed to not being heard. */
  public boolean isDead(Member member) {
    return member.state() == Member.State.DOWN
        || (member.state() == Member.State.SILENT && unready.contains(member.name()));
  }

  /** Whether a member serves, and will go on doing so. */
  public boolean isSound(Member member) {
    return member.serves() && !going.contains(member.name());
  }

  boolean neverJoined(Member member) {
    return member.vote() == Member.Vote.UNLISTED
        || (unjoined.contains(member.name()) && !member.serves());
  }

  boolean isElecting() {
    return leaderless.compareTo(ELECTION) < 0;
  }

  /** Whether a plan may be the revert of a bad roll. */
  boolean mayCure(Plan plan) {
    return plan.kind() == Plan.Kind.CHANGE && !unready.isEmpty();
  }

  List<Member> named(Set<String> names) {
    return snapshot.members().stream().filter(member -> names.contains(member.name())).toList();
  }

  public Situation withGoing(Set<String> others) {
    return new Situation(snapshot, traits, unready, others, unjoined, leaderless);
  }

  /** A plan that asks again for its own members is judged as it was the first time. */
  Situation apartFrom(Plan plan) {
    return withGoing(Set.copyOf(Sets.difference(going, plan.released())));
  }
}
