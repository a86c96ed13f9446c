package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Does a majority remain? A plan is safe if more than half of the voters in the engine's own list
 * serve at every moment, whatever the order in which its members go.
 *
 * @param dropsAbsent whether the engine takes a member off its list as soon as that is out. It can
 *     then work with fewer than half of its members, and those that are out may be mended
 */
public record Majority(boolean dropsAbsent) implements SafetyQuestion {
  private static final String VOTER = "voter";

  /** Makes the question for an engine whose list changes only on request. */
  public Majority() {
    this(false);
  }

  /** With no list to go by, every member that has ever joined is taken for a voter. */
  public static List<MemberStatus> voters(EnsembleStatus status) {
    return status.where(
        member ->
            member.vote() == MemberStatus.Vote.VOTER
                || (member.vote() == MemberStatus.Vote.UNKNOWN && !status.neverJoined(member)));
  }

  /** Returns the members that a plan adds, and that are not listed as voters already. */
  public static Set<String> newcomers(EnsembleStatus status, Plan plan) {
    Set<String> names = new HashSet<>(plan.join());
    status
        .where(member -> member.vote() == MemberStatus.Vote.VOTER)
        .forEach(member -> names.remove(member.name()));
    return names;
  }

  private static int quorumOf(int voters) {
    return voters / 2 + 1;
  }

  private static String tally(int serving, int listed) {
    return Explanations.tally(serving, listed, VOTER, quorumOf(listed));
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    List<MemberStatus> voters = voters(status);
    int spare = (int) voters.stream().filter(status::isSound).count() - quorumOf(voters.size());
    return OptionalInt.of(status.snapshot().isLed() ? Math.max(0, spare) : -1);
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "the ensemble has no quorum (" + status.snapshot().detail() + ")";
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    List<MemberStatus> voters = voters(status);
    if (voters.isEmpty()) {
      return Verdict.SAFE;
    }
    int needed = dropsAbsent && status.snapshot().isLed() ? 1 : quorumOf(voters.size());
    LeaderChecks checks = new LeaderChecks(status, plan, voters, needed, VOTER);
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return checks.switchover(member -> Optional.empty());
    }
    return checks
        .requireUndivided()
        .and(() -> minorityList(status, plan))
        .and(() -> removal(checks))
        .and(() -> replacement(checks))
        .and(() -> growth(checks))
        .and(() -> checks.restart(together -> restart(checks, together)));
  }

  /**
   * A stray that is the only one to answer lists itself alone. Its word must not cost the others
   * their volumes. Where no memberLeave shrinks the list, a person has done so on purpose.
   */
  private static Verdict minorityList(EnsembleStatus status, Plan plan) {
    List<MemberStatus> joined = status.where(member -> !status.unjoined().contains(member.name()));
    List<MemberStatus> unlisted =
        joined.stream().filter(member -> member.vote() == MemberStatus.Vote.UNLISTED).toList();
    List<MemberStatus> lost =
        unlisted.stream()
            .filter(
                member ->
                    plan.wipe().contains(member.name())
                        || (status.membership().leaves() && plan.destroys(member)))
            .toList();
    int listed = joined.size() - unlisted.size();
    if (lost.isEmpty() || unlisted.size() <= listed) {
      return Verdict.SAFE;
    }
    return Verdict.deny(
        DenialReason.MINORITY_LIST,
        "%s would destroy the data of %s on the word of a member list that holds only %d of the %d pods that have joined"
            .formatted(plan.action(), Explanations.names(lost), listed, joined.size()),
        "Start the unlisted members, and find out which side holds the data");
  }

  private static Verdict removal(LeaderChecks checks) {
    List<MemberStatus> lost = checks.destroyed();
    if (lost.isEmpty()) {
      return Verdict.SAFE;
    }
    Plan plan = checks.plan();
    int leaving = (int) lost.stream().filter(each -> plan.leave().contains(each.name())).count();
    // In a rebuild, the new members join before the old ones leave.
    int joined = plan.kind() == Plan.Kind.REBUILD ? newVoters(checks) : 0;
    int listed = checks.counted().size() + joined;
    if (leaving == listed) {
      return checks.lastMember();
    }
    int serving = (int) lost.stream().filter(MemberStatus::serves).count();
    Verdict verdict =
        serving == 0
            ? checks.requireLeader(MemberStatus::serves)
            : checks.requireHealth().and(() -> afterLosing(checks, serving, leaving, joined));
    return verdict.and(() -> leaving == 0 ? Verdict.SAFE : remainder(checks, listed, leaving));
  }

  /** The worst order takes the healthy members first, while the list is still long. */
  private static Verdict afterLosing(LeaderChecks checks, int serving, int leaving, int joined) {
    int left = checks.count(checks.status()::isSound) + joined - serving;
    boolean shrinks = leaving > 0 && checks.status().membership().leaves();
    int listed = checks.counted().size() + joined - (shrinks ? serving : 0);
    if (left >= quorumOf(listed)) {
      return Verdict.SAFE;
    }
    String effect = " would leave " + tally(left, listed);
    if (leaving > 0 && !shrinks && listed - leaving < quorumOf(listed)) {
      return Verdict.deny(
          DenialReason.NO_MEMBER_LEAVE,
          checks.plan().action()
              + effect
              + ": the definition has no memberLeave to shrink the member list",
          "Remove the members from the engine's own list first");
    }
    return checks.tooFew(DenialReason.QUORUM, effect, "Add members first, or take fewer at once");
  }

  private static Verdict remainder(LeaderChecks checks, int listed, int leaving) {
    int left = listed - leaving;
    if (!checks.status().membership().leaves()) {
      return Verdict.warn(
          "the definition has no memberLeave, so after the %s the engine still counts %s, with %d running"
              .formatted(checks.plan().action(), Explanations.count(listed, VOTER), left));
    }
    return left == quorumOf(left) ? checks.noneToSpare(left) : Verdict.SAFE;
  }

  private static int newVoters(LeaderChecks checks) {
    EnsembleStatus status = checks.status();
    return Sets.difference(newcomers(status, checks.plan()), status.membership().observers())
        .size();
  }

  /** Each step is safe by itself until one voter is left, and then it could not go on. */
  private static Verdict replacement(LeaderChecks checks) {
    if (checks.plan().kind() != Plan.Kind.REPLACEMENT || newVoters(checks) > 0) {
      return Verdict.SAFE;
    }
    return Verdict.deny(
        DenialReason.QUORUM,
        checks.plan().action()
            + " would leave no voter: the addon's memberJoin adds every new pod as an observer",
        "Use the strategy inplace, which keeps the pods");
  }

  private static Verdict growth(LeaderChecks checks) {
    if (newcomers(checks.status(), checks.plan()).isEmpty()) {
      return Verdict.SAFE;
    }
    // A list that was never shrunk may still hold them, and be waiting for just these members.
    if (!checks.status().membership().leaves()
        && checks.counted().stream()
            .allMatch(
                each -> each.vote() == MemberStatus.Vote.UNKNOWN && each.state().answered())) {
      return Verdict.warn(
          checks.plan().action()
              + " is allowed as a possible repair: every member is up, yet none has a leader");
    }
    return checks.plan().kind() == Plan.Kind.REBUILD
        ? checks.requireLeader(MemberStatus::serves)
        : checks.requireHealth().and(() -> entry(checks));
  }

  private static Verdict entry(LeaderChecks checks) {
    // Within one scale, KubeBlocks removes before it adds.
    int listed = listedAfterRemovals(checks) + 1;
    if (checks.status().membership().growth() == MembershipPolicy.Growth.CATCHES_UP_FIRST
        || newVoters(checks) == 0
        || checks.staying() >= quorumOf(listed)) {
      return Verdict.SAFE;
    }
    return checks.tooFew(
        DenialReason.UNSAFE_JOIN,
        " would add a voter before it runs, leaving " + tally(checks.staying(), listed),
        "Adopt kbguard's join step, with which a new member catches up before it votes");
  }

  private static Verdict restart(LeaderChecks checks, int together) {
    int listed = listedAfterRemovals(checks);
    int left = checks.staying() - together;
    if (left >= quorumOf(listed)) {
      return Verdict.SAFE;
    }
    return listed <= quorumOf(listed) && checks.staying() == listed
        ? checks.unavoidableOutage(listed)
        : checks.tooFew(
            DenialReason.QUORUM,
            " would leave " + tally(left, listed),
            "Lower instanceUpdateStrategy.rollingUpdate.maxUnavailable");
  }

  private static int listedAfterRemovals(LeaderChecks checks) {
    boolean leaves = checks.status().membership().leaves();
    return checks.count(member -> !(leaves && checks.plan().leave().contains(member.name())));
  }
}
