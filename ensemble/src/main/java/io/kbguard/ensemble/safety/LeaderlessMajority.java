package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Does a majority remain, among members that decide together but follow no leader? None of them
 * holds the only record of a decision, so one that is out may always go.
 *
 * @param noun what one of them is called
 * @param purpose what they need the majority for, such as "agree on a failover"
 * @param voters the members that should take part
 * @param able those of them that would now
 * @param listed how many the engine counts, which may be more than are left
 * @param minimum how many the engine is configured to need at least
 */
public record LeaderlessMajority(
    String noun, String purpose, Set<String> voters, Set<String> able, int listed, int minimum)
    implements SafetyQuestion {
  private int neededOf(int size) {
    return Math.max(minimum, size / 2 + 1);
  }

  /** Returns how many must take part. */
  public int needed() {
    return neededOf(listed);
  }

  @Override
  public SafetyQuestion withRecovered(Set<String> members) {
    Set<String> all = Sets.union(able, Sets.intersection(voters, members));
    return new LeaderlessMajority(noun, purpose, voters, all, listed, minimum);
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    int staying = Sets.difference(able, status.going()).size();
    return OptionalInt.of(able.size() < needed() ? -1 : Math.max(0, staying - needed()));
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "too few %ss are left to %s (%s)"
        .formatted(noun, purpose, Explanations.tally(able.size(), listed, noun, needed()));
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    Set<String> working = Sets.difference(able, status.going());
    Set<String> lost = Sets.intersection(working, Sets.union(plan.leave(), plan.wipe()));
    int stopping = Sets.intersection(Sets.difference(working, lost), plan.down()).size();
    if (lost.isEmpty() && stopping == 0) {
      return Verdict.SAFE;
    }
    int leaving = Sets.intersection(voters, plan.leave()).size();
    int size = status.membership().leaves() ? Math.max(0, listed - leaving) : listed;
    int left = working.size() - lost.size() - Math.min(plan.atOnce(), stopping);
    if (left >= neededOf(size)) {
      return Verdict.SAFE;
    }
    List<MemberStatus> out =
        status.named(Sets.difference(voters, working)).stream()
            .filter(member -> !status.unjoined().contains(member.name()))
            .toList();
    if (leaving == 0 && out.isEmpty() && working.size() == listed && listed <= needed()) {
      return Verdict.warnOfOutage(
          "during the %s nobody can %s, which cannot be avoided with %s"
              .formatted(plan.action(), purpose, Explanations.count(listed, noun)));
    }
    Verdict denial =
        Explanations.shortOf(
            out,
            DenialReason.QUORUM,
            "%s would leave %s to %s"
                .formatted(
                    plan.action(), Explanations.tally(left, size, noun, neededOf(size)), purpose),
            listed > voters.size()
                ? "Make the engine forget the " + noun + "s that are gone"
                : "Add members first, or take fewer at once");
    return lost.isEmpty() ? Explanations.unlessCure(denial, plan, status) : denial;
  }
}
