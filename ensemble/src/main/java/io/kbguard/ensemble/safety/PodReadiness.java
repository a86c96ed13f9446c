package io.kbguard.ensemble.safety;

import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The question for an engine that cannot be asked, of which only the pods' roles and readiness are
 * known. A plan is refused if it would certainly lose the quorum, the last copy or the only working
 * member, or if another member is on its way down or back.
 *
 * @param cause why the engine cannot be asked
 */
public record PodReadiness(String cause) implements SafetyQuestion {
  private static final Set<DenialReason> CERTAIN =
      EnumSet.of(
          DenialReason.QUORUM,
          DenialReason.NO_QUORUM,
          DenialReason.BUSY,
          DenialReason.NO_MEMBER_LEAVE,
          DenialReason.LAST_MEMBER);

  /** Returns those that pass a test, of the members that have joined and so may hold data. */
  private static List<MemberStatus> joined(EnsembleStatus status, Predicate<MemberStatus> test) {
    return status.where(member -> !status.neverJoined(member) && test.test(member));
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return Majority.voters(status).isEmpty()
        ? OptionalInt.empty()
        : new Majority().failuresTolerated(status);
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "too few of its pods are Ready for it to serve";
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    return losses(status, plan)
        .and(() -> Verdict.warn("judged from roles and readiness alone: " + cause));
  }

  private static Verdict losses(EnsembleStatus status, Plan plan) {
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return candidate(status, plan);
    }
    if (plan.restorable() && status.losesEveryVolumeIn(plan)) {
      return Explanations.restoration(plan);
    }
    return quorum(status, plan)
        .and(() -> lastCopy(status, plan))
        .and(() -> lastWorkingMember(status, plan))
        .and(() -> oneAtATime(status, plan));
  }

  private static Verdict candidate(EnsembleStatus status, Plan plan) {
    List<MemberStatus> fit = joined(status, member -> status.isSound(member) && !member.leads());
    if (plan.candidate().isEmpty()) {
      return fit.isEmpty()
          ? Explanations.noCandidate(plan, "no other member serves", fit)
          : Verdict.SAFE;
    }
    List<MemberStatus> named = status.named(Set.of(plan.candidate().get()));
    if (named.isEmpty()) {
      return Explanations.noCandidate(plan, plan.candidate().get() + " is not a member", fit);
    }
    // A role label may be out of date, so one that is said to lead is not refused.
    return status.isSound(named.get(0))
        ? Verdict.SAFE
        : Explanations.noCandidate(plan, Explanations.ailments(named), fit);
  }

  private static Verdict quorum(EnsembleStatus status, Plan plan) {
    Plan losses = plan.kind() == Plan.Kind.REBUILD ? plan : plan.adding(Set.of());
    Verdict verdict = new Majority().judge(status, losses);
    boolean certain = verdict.denial().filter(each -> CERTAIN.contains(each.reason())).isPresent();
    // Two members with voting roles are often a primary and its standby, which can be replaced.
    boolean mendsPair =
        Majority.voters(status).size() <= 2
            && plan.down().isEmpty()
            && status.named(plan.released()).stream().noneMatch(MemberStatus::serves);
    return certain && !mendsPair ? verdict : verdict.relaxed();
  }

  /** Nothing shows when a new member has taken over the data, so none counts as a copy. */
  private static Verdict lastCopy(EnsembleStatus status, Plan plan) {
    List<MemberStatus> lost = joined(status, plan::destroys);
    List<MemberStatus> kept = joined(status, member -> !plan.destroys(member));
    if (lost.isEmpty()
        || kept.stream()
            .anyMatch(each -> status.isSound(each) && !status.unjoined().contains(each.name()))) {
      return Verdict.SAFE;
    }
    String names = Explanations.names(lost);
    if (kept.isEmpty()) {
      return Explanations.everyVolume(plan, lost);
    }
    if (lost.stream().noneMatch(member -> member.serves() || member.leads())) {
      return Verdict.warn("no member serves, so %s may hold the newest data".formatted(names));
    }
    return Explanations.shortOf(
        kept,
        DenialReason.LAST_COPY,
        plan.action() + " would destroy the last current copy of the data, on " + names,
        "");
  }

  private static Verdict lastWorkingMember(EnsembleStatus status, Plan plan) {
    List<MemberStatus> working = joined(status, each -> each.serves() && !plan.destroys(each));
    List<MemberStatus> others = joined(status, each -> !each.serves() && !plan.destroys(each));
    int voters = Majority.voters(status).size();
    if (working.size() != 1 || !plan.down().contains(working.get(0).name())) {
      return Verdict.SAFE;
    }
    if (others.isEmpty()) {
      return voters > 0
          ? Verdict.SAFE
          : Verdict.warnOfOutage(
              plan.action() + " means an outage, which cannot be avoided with 1 member");
    }
    // A member that is Ready with no role may need just this restart, and so may a lost quorum.
    boolean mayRepair =
        plan.isOnePod()
            ? plan.kind() == Plan.Kind.STEP && voters > 2 && !status.snapshot().isLed()
            : plan.kind() == Plan.Kind.CHANGE || !others.stream().allMatch(status::isDead);
    if (mayRepair) {
      return status.mayCure(plan) ? Explanations.cure(plan, status) : Verdict.SAFE;
    }
    String finding =
        "%s would take down %s, the only working member"
            .formatted(plan.action(), working.get(0).name());
    return others.stream().anyMatch(each -> status.going().contains(each.name()))
        ? busy(finding, others)
        : Explanations.shortOf(others, DenialReason.LAST_WORKING_MEMBER, finding, "");
  }

  private static Verdict oneAtATime(EnsembleStatus status, Plan plan) {
    List<MemberStatus> away = status.named(status.going());
    List<MemberStatus> taken =
        joined(status, each -> plan.released().contains(each.name()) && !status.isDead(each));
    // A roll may go as fast as its maxUnavailable says, so long as somebody stays.
    boolean withinRoll =
        away.size() < plan.atOnce()
            && plan.kind() == Plan.Kind.STEP
            && !joined(status, each -> status.isSound(each) && !plan.down().contains(each.name()))
                .isEmpty();
    return taken.isEmpty() || away.isEmpty() || withinRoll
        ? Verdict.SAFE
        : busy(plan.action() + " must wait, since members go one at a time", away);
  }

  private static Verdict busy(String finding, List<MemberStatus> away) {
    return Verdict.deny(
        DenialReason.BUSY,
        finding + ": " + Explanations.ailments(away),
        "Retry when " + Explanations.names(away) + " is back");
  }
}
