package io.kbguard.ensemble.safety;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What an ensemble can survive when only its pods' roles and readiness are known. A plan is refused
 * if it would certainly lose the quorum, the last copy or the only working member, or if another
 * member is on its way down or back.
 */
final class ReadinessRules {
  private static final Set<Reason> CERTAIN =
      EnumSet.of(
          Reason.QUORUM,
          Reason.NO_QUORUM,
          Reason.BUSY,
          Reason.NO_MEMBER_LEAVE,
          Reason.LAST_MEMBER,
          Reason.FIXED_MEMBERS);

  private final Headcount count;
  private final Situation situation;
  private final Plan plan;

  /** Those that have started and joined, and so may hold data. */
  private final List<Member> members;

  ReadinessRules(Headcount count, Situation situation, Plan plan) {
    this.count = count;
    this.situation = situation;
    this.plan = plan;
    members =
        situation.snapshot().members().stream()
            .filter(member -> !situation.neverJoined(member))
            .toList();
  }

  Judgement judge() {
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return candidate();
    }
    if (situation.traits().growth() == Traits.Growth.FIXED && !plan.join().isEmpty()) {
      return Phrases.fixedMembers(plan);
    }
    if (plan.restorable() && !members.isEmpty() && members.stream().allMatch(plan::destroys)) {
      return Judgement.warn(
          plan.action() + " takes every member: only a backup or the kept volumes hold the data");
    }
    return quorum().and(this::lastCopy).and(this::lastWorkingMember).and(this::oneAtATime);
  }

  private List<Member> where(Predicate<Member> test) {
    return members.stream().filter(test).toList();
  }

  private Judgement candidate() {
    List<Member> fit = where(member -> situation.isSound(member) && !member.leads());
    String advice =
        fit.isEmpty()
            ? "No member qualifies: repair or add one first"
            : "Choose one that qualifies: " + Phrases.names(fit);
    if (plan.candidate().isEmpty()) {
      return fit.isEmpty() ? noCandidate("no other member serves", advice) : Judgement.SAFE;
    }
    List<Member> named = situation.named(Set.of(plan.candidate().get()));
    if (named.isEmpty()) {
      return noCandidate(plan.candidate().get() + " is not a member", advice);
    }
    // A role label may be out of date, so one that is said to lead is not refused.
    return situation.isSound(named.get(0))
        ? Judgement.SAFE
        : noCandidate(Phrases.ailments(named), advice);
  }

  private Judgement noCandidate(String why, String advice) {
    return Judgement.deny(Reason.CANDIDATE, plan.action() + " cannot succeed: " + why, advice);
  }

  private Judgement quorum() {
    if (count.size() == 0) {
      return Judgement.SAFE;
    }
    Plan losses = plan.kind() == Plan.Kind.REBUILD ? plan : plan.adding(Set.of());
    Judgement verdict = new QuorumRules(count, situation, losses).judge();
    boolean certain = verdict.denial().filter(each -> CERTAIN.contains(each.reason())).isPresent();
    return certain && !mendsPair() ? verdict : verdict.relaxed();
  }

  /** Two members with voting roles are often a primary and its standby, which can be replaced. */
  private boolean mendsPair() {
    return count.size() <= 2
        && plan.down().isEmpty()
        && situation.named(plan.released()).stream().noneMatch(Member::serves);
  }

  /** Nothing shows when a new member has taken over the data, so none counts as a copy. */
  private Judgement lastCopy() {
    List<Member> lost = where(plan::destroys);
    List<Member> kept = where(member -> !plan.destroys(member));
    if (lost.isEmpty()
        || kept.stream()
            .anyMatch(
                member ->
                    situation.isSound(member) && !situation.unjoined().contains(member.name()))) {
      return Judgement.SAFE;
    }
    if (kept.isEmpty()) {
      return Judgement.deny(
          Reason.LAST_COPY,
          plan.action() + " would destroy the volumes of every member: " + Phrases.names(lost),
          plan.kind() == Plan.Kind.REBUILD
              ? "Name a backup in backupName, or add a member and let it catch up first"
              : "Keep one member, or use a Stop request to shut it down");
    }
    if (lost.stream().noneMatch(member -> member.serves() || member.leads())) {
      return Judgement.warn(
          "no member serves, so %s may hold the newest data".formatted(Phrases.names(lost)));
    }
    return Phrases.shortOf(
        kept,
        Reason.LAST_COPY,
        "%s would destroy the last current copy of the data, on %s"
            .formatted(plan.action(), Phrases.names(lost)),
        "");
  }

  private Judgement lastWorkingMember() {
    List<Member> working = where(member -> member.serves() && !plan.destroys(member));
    List<Member> others = where(member -> !member.serves() && !plan.destroys(member));
    if (working.size() != 1 || !plan.down().contains(working.get(0).name())) {
      return Judgement.SAFE;
    }
    if (others.isEmpty()) {
      return count.size() > 0
          ? Judgement.SAFE
          : Judgement.warn(
              plan.action() + " means an outage, which cannot be avoided with 1 member");
    }
    // A member that is Ready with no role may need just this restart, and so may a lost quorum.
    boolean mayRepair =
        plan.isOnePod()
            ? plan.kind() == Plan.Kind.STEP && count.size() > 2 && !count.commits()
            : plan.kind() == Plan.Kind.CHANGE || !others.stream().allMatch(situation::isDead);
    if (mayRepair) {
      return situation.mayCure(plan) ? Phrases.cure(plan, situation) : Judgement.SAFE;
    }
    boolean returning = others.stream().anyMatch(each -> situation.going().contains(each.name()));
    String finding =
        "%s would take down %s, the only working member"
            .formatted(plan.action(), working.get(0).name());
    return returning
        ? busy(finding, others)
        : Phrases.shortOf(others, Reason.LAST_WORKING_MEMBER, finding, "");
  }

  private Judgement oneAtATime() {
    List<Member> away = situation.named(situation.going());
    boolean takesOne =
        where(member -> plan.released().contains(member.name())).stream()
            .anyMatch(member -> !situation.isDead(member));
    // A roll may go as fast as its maxUnavailable says, so long as somebody stays.
    boolean withinRoll =
        away.size() < plan.atOnce()
            && plan.kind() == Plan.Kind.STEP
            && members.stream()
                .anyMatch(each -> situation.isSound(each) && !plan.down().contains(each.name()));
    return !takesOne || away.isEmpty() || withinRoll
        ? Judgement.SAFE
        : busy(plan.action() + " must wait, since members go one at a time", away);
  }

  private static Judgement busy(String finding, List<Member> away) {
    return Judgement.deny(
        Reason.BUSY,
        finding + ": " + Phrases.ailments(away),
        "Retry when " + Phrases.names(away) + " is back");
  }
}
