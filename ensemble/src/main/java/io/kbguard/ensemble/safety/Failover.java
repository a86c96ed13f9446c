package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/**
 * Can a caught-up replica take over? A plan is safe if at every moment the primary stays, or a
 * replica that could replace it. The probe reports a replica as serving only if it has caught up.
 *
 * @param noun what the engine calls one member
 * @param barred the replicas that the engine would not promote, by name
 */
public record Failover(String noun, Map<String, Bar> barred) implements SafetyQuestion {
  /**
   * Why a replica would not be promoted.
   *
   * @param cause a phrase that follows its name, such as "has the priority 0"
   * @param lasting whether it is configured so, and no wait will change that
   */
  public record Bar(String cause, boolean lasting) {}

  /** Makes the question for an engine that would promote any replica. */
  public Failover(String noun) {
    this(noun, Map.of());
  }

  private static List<MemberStatus> joined(EnsembleStatus status) {
    return status.where(member -> !status.neverJoined(member));
  }

  private Optional<Bar> barOf(MemberStatus member) {
    return Optional.ofNullable(barred.get(member.name())).filter(bar -> !member.leads());
  }

  private boolean canLead(EnsembleStatus status, MemberStatus member) {
    return status.isSound(member) && barOf(member).isEmpty();
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    int spare = (int) joined(status).stream().filter(each -> canLead(status, each)).count() - 1;
    return OptionalInt.of(status.snapshot().isLed() ? Math.max(0, spare) : -1);
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "no " + noun + " is active";
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    LeaderChecks checks = new LeaderChecks(status, plan, joined(status), 1, noun);
    if (checks.counted().isEmpty()) {
      return Verdict.SAFE;
    }
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return checks.switchover(member -> barOf(member).map(Bar::cause));
    }
    return checks
        .requireUndivided()
        .and(() -> removal(checks))
        .and(() -> checks.restart(together -> restart(checks)));
  }

  /** Returns the members that the plan leaves their data, and that lead or could. */
  private List<MemberStatus> successors(LeaderChecks checks) {
    return checks.where(each -> canLead(checks.status(), each) && !checks.plan().destroys(each));
  }

  /** Nothing shows when a member that a rebuild adds has caught up, so none counts as a copy. */
  private Verdict removal(LeaderChecks checks) {
    List<MemberStatus> lost = checks.destroyed();
    if (lost.isEmpty()) {
      return Verdict.SAFE;
    }
    int size =
        remaining(checks).size()
            + (checks.plan().kind() == Plan.Kind.REBUILD ? checks.plan().join().size() : 0);
    if (size == 0) {
      return checks.lastMember();
    }
    Verdict verdict =
        lost.stream().noneMatch(MemberStatus::serves)
            ? checks.requireLeader(MemberStatus::serves)
            : checks.requireHealth().and(() -> requireHeir(checks, lost));
    boolean shrinks = size < checks.counted().size();
    return verdict.and(() -> shrinks && size == 1 ? checks.noneToSpare(size) : Verdict.SAFE);
  }

  private Verdict requireHeir(LeaderChecks checks, List<MemberStatus> lost) {
    if (lost.size() == checks.counted().size()) {
      return Explanations.everyVolume(checks.plan(), lost);
    }
    return successors(checks).isEmpty() ? noSuccessor(checks, "") : Verdict.SAFE;
  }

  private Verdict restart(LeaderChecks checks) {
    Plan plan = checks.plan();
    List<MemberStatus> fit = successors(checks);
    long stopping = fit.stream().filter(each -> plan.down().contains(each.name())).count();
    if (stopping == 0 || fit.size() > Math.min(plan.atOnce(), stopping)) {
      return Verdict.SAFE;
    }
    List<MemberStatus> others =
        remaining(checks).stream().filter(each -> !fit.contains(each)).toList();
    if (fit.size() == 1 && others.isEmpty()) {
      return checks.unavoidableOutage(1);
    }
    if (fit.size() == 1
        && others.stream().allMatch(each -> barOf(each).filter(Bar::lasting).isPresent())) {
      return Verdict.warnOfOutage(
          "%s means an outage, which cannot be avoided: %s".formatted(plan.action(), bars(others)));
    }
    return noSuccessor(checks, "Lower instanceUpdateStrategy.rollingUpdate.maxUnavailable");
  }

  private static List<MemberStatus> remaining(LeaderChecks checks) {
    return checks.where(member -> !checks.plan().leave().contains(member.name()));
  }

  private String bars(List<MemberStatus> members) {
    return members.stream()
        .flatMap(each -> barOf(each).map(bar -> each.name() + " " + bar.cause()).stream())
        .collect(Collectors.joining("; "));
  }

  private Verdict noSuccessor(LeaderChecks checks, String ifNoneIsSick) {
    String effect = " would leave no " + noun + " that can take over";
    String bars = bars(remaining(checks));
    return bars.isEmpty() || checks.count(each -> !checks.status().isSound(each)) > 0
        ? checks.tooFew(DenialReason.QUORUM, effect, ifNoneIsSick)
        : Verdict.deny(
            DenialReason.NO_FAILOVER,
            checks.plan().action() + effect + ": " + bars,
            "Make a replica eligible first, or add one");
  }
}
