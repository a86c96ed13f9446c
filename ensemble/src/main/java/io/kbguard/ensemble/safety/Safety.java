package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Judges a plan. Every method is a pure function. */
public final class Safety {
  private Safety() {}

  /** Asks the questions that the engine's probe has picked, unless the engine was silent. */
  public static Verdict judge(EnsembleStatus given, Plan plan) {
    EnsembleStatus status = given.withMembership(given.engine().membership(given.membership()));
    Verdict verdict =
        decide(status, plan)
            .withAdvice(denial -> status.engine().adviceFor(denial) + removalOffer(status, plan));
    return status.snapshot().alarm().map(verdict::noting).orElse(verdict);
  }

  /** A scale-out is often meant to replace a member that is beyond repair. */
  private static String removalOffer(EnsembleStatus status, Plan plan) {
    boolean scales = plan.kind() == Plan.Kind.ROUTINE || plan.kind() == Plan.Kind.REPLACEMENT;
    if (!scales || plan.join().isEmpty() || !plan.leave().isEmpty()) {
      return "";
    }
    List<MemberStatus> dead =
        status.ownMembers().stream()
            .filter(each -> status.isDead(each) && !status.neverJoined(each))
            .toList();
    List<String> names = dead.stream().map(MemberStatus::name).toList();
    boolean helps =
        !dead.isEmpty()
            && Stream.of(Plan.of("scale-in", Plan.Kind.ROUTINE), plan)
                .allMatch(each -> decide(status, each.removing(names)).allowed());
    return helps
        ? ", or remove %s from the ensemble, which is allowed and lets the %s pass"
            .formatted(Explanations.names(dead), plan.action())
        : "";
  }

  private static Verdict decide(EnsembleStatus status, Plan plan) {
    return status
        .engine()
        .precondition(status, plan)
        .and(() -> joinDeadlock(status, plan))
        .and(() -> isUnheard(status) ? withoutAnswer(status, plan) : ask(status, plan));
  }

  /** Whether a plan passes whatever the engine would say, and so needs no answer from it. */
  public static boolean isRepair(Set<String> unready, Set<String> unjoined, Plan plan) {
    return plan.kind() != Plan.Kind.SWITCHOVER
        && plan.join().isEmpty()
        && unjoined.containsAll(plan.leave())
        && unjoined.containsAll(plan.wipe())
        && (unready.containsAll(plan.down())
            || (plan.kind() == Plan.Kind.CHANGE && !unready.isEmpty()));
  }

  private static Verdict ask(EnsembleStatus status, Plan plan) {
    // A plan that asks again for its own members is judged as it was the first time.
    EnsembleStatus others = status.withGoing(Sets.difference(status.going(), plan.released()));
    if (plan.kind() == Plan.Kind.SHARD_REMOVAL) {
      return shardRemoval(others, plan);
    }
    if (plan.kind() == Plan.Kind.REBUILD && others.losesEveryVolumeIn(plan) && plan.restorable()) {
      return Explanations.restoration(plan);
    }
    Verdict verdict = Verdict.SAFE;
    for (SafetyQuestion question : status.snapshot().questions()) {
      verdict = verdict.and(() -> question.judge(others, plan));
    }
    return verdict;
  }

  private static Verdict shardRemoval(EnsembleStatus status, Plan plan) {
    return status.snapshot().questions().stream()
        .flatMap(question -> question.judgeShardRemoval(status, plan).stream())
        .findFirst()
        .orElseGet(
            () ->
                Verdict.warn(
                    plan.action()
                        + " is not judged, since kbguard cannot tell which data the shard holds"));
  }

  private static Verdict joinDeadlock(EnsembleStatus status, Plan plan) {
    if (status.membership().growth() != MembershipPolicy.Growth.DEADLOCKS
        || Majority.newcomers(status, plan).isEmpty()) {
      return Verdict.SAFE;
    }
    return Verdict.deny(
        DenialReason.JOIN_DEADLOCK,
        plan.action()
            + " would never end: the definition has a join-deadlock error, and no join step",
        (plan.kind() == Plan.Kind.REBUILD ? "Rebuild with inPlace: true, or install" : "Install")
            + " the addon under a new name with the label kbguard.io/inject: \"true\", and send an"
            + " Upgrade request with that componentDefinitionName first");
  }

  /** Whether the engine was asked and nobody has answered, though some pod is Ready. */
  private static boolean isUnheard(EnsembleStatus status) {
    return status.snapshot().presumed().isEmpty()
        && !status.snapshot().answered()
        && status.members().stream()
            .anyMatch(
                member -> !status.unready().contains(member.name()) && !status.neverJoined(member));
  }

  private static Verdict withoutAnswer(EnsembleStatus status, Plan plan) {
    Optional<Snapshot.Source> source = status.snapshot().source();
    List<MemberStatus> joined = status.where(member -> !status.neverJoined(member));
    // Members that another process keeps track of need nothing of each other to join.
    boolean needsAnswer =
        plan.kind() == Plan.Kind.SWITCHOVER
            || (!plan.join().isEmpty() && source.isEmpty())
            || joined.stream().anyMatch(plan::destroys);
    if (!needsAnswer && status.unready().containsAll(plan.down())) {
      return Verdict.SAFE;
    }
    if (!needsAnswer && status.mayCure(plan)) {
      return Explanations.cure(plan, status);
    }
    Snapshot.Source asked = source.orElse(new Snapshot.Source("member", joined));
    boolean refused =
        asked.members().stream().allMatch(member -> member.state() == MemberStatus.State.DOWN);
    return Verdict.deny(
        DenialReason.SILENT,
        "%s cannot be judged, since no %s answers: %s"
            .formatted(plan.action(), asked.noun(), Explanations.ailments(asked.members())),
        refused
            ? "The engine has likely stopped, or moved to another port: read the members' logs"
            : "The likely cause is a new NetworkPolicy, changed TLS settings or frozen processes:"
                + " let kbguard reach the members");
  }
}
