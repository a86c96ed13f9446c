package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Situation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How one ensemble is.
 *
 * @param name that of its Component; empty for members that were given by address
 * @param presumed why the snapshot comes from roles and readiness, if it does
 */
public record Health(
    String name, EngineType engine, Situation situation, Optional<String> presumed) {
  public List<Member> members() {
    return situation.snapshot().members();
  }

  /** Returns how many more failures it bears, unless it has no quorum to speak of. */
  public OptionalInt bears() {
    return presumed.isPresent()
            && members().stream().noneMatch(member -> member.vote() == Member.Vote.VOTER)
        ? OptionalInt.empty()
        : OptionalInt.of(Safety.bears(situation));
  }

  /** Whether the engine has a probe, and yet has told nothing. */
  public boolean isUnreached() {
    return engine != EngineType.OTHER && (presumed.isPresent() || !situation.snapshot().answered());
  }

  /** Whether a member's state is unknown for a cause that lies with the asker. */
  public boolean isUnknown(Member member) {
    return Silence.TOO_SLOW.describes(member)
        || (Silence.isNotAsked(member) && !situation.unready().contains(member.name()));
  }

  /** Whether nothing is known against any member, but some could not be asked to the end. */
  public boolean isUnfinished() {
    List<Member> doubtful = members().stream().filter(member -> !member.serves()).toList();
    return !doubtful.isEmpty() && doubtful.stream().allMatch(this::isUnknown);
  }

  /** Whether a member serves, but is Terminating or has been cleared to go down. */
  public boolean isStopping(Member member) {
    return member.serves() && !situation.isSound(member);
  }

  public boolean isWhole() {
    return bears().orElse(0) >= 0
        && members().stream().allMatch(situation::isSound)
        && situation.snapshot().alarm().isEmpty();
  }

  public Judgement judge(Plan plan) {
    return presumed
        .map(
            why ->
                Safety.presume(situation, plan)
                    .and(() -> Judgement.warn("judged from roles and readiness alone: " + why)))
        .orElseGet(() -> Safety.judge(situation, plan));
  }
}
