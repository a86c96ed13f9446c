package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Set;

/** Judges a plan. Every method is a pure function. */
public final class Safety {
  private Safety() {}

  /** Judges by what the engine has said, or by its silence. */
  public static Judgement judge(Situation situation, Plan plan) {
    Judgement verdict =
        knownDefect(situation, plan)
            .and(
                () ->
                    isUnheard(situation) ? silence(situation, plan) : arithmetic(situation, plan));
    return situation.snapshot().alarm().map(verdict::noting).orElse(verdict);
  }

  /**
   * Judges by a snapshot that was made up from roles and readiness. It lets members go one at a
   * time, refuses a loss that is certain, and warns of the rest.
   */
  public static Judgement presume(Situation situation, Plan plan) {
    Situation others = situation.apartFrom(plan);
    return knownDefect(situation, plan)
        .and(() -> new ReadinessRules(headcount(others), others, plan).judge());
  }

  /** Whether a member is to leave that does not serve, and so cannot hand over its data. */
  public static boolean discardsData(Snapshot snapshot, List<Plan> plans) {
    return snapshot.members().stream()
        .anyMatch(
            member -> !member.serves() && plans.stream().anyMatch(plan -> plan.destroys(member)));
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

  /**
   * Returns how many more members may fail, beside those that are going down. Below zero, the
   * ensemble does not work now.
   */
  public static int bears(Situation situation) {
    if (situation.snapshot() instanceof Snapshot.DataNodes nodes) {
      return DataNodeRules.bears(nodes, situation);
    }
    Headcount count = headcount(situation);
    return count.commits() ? Math.max(0, count.count(situation::isSound) - count.needed()) : -1;
  }

  private static Headcount headcount(Situation situation) {
    return situation.snapshot() instanceof Snapshot.Quorum quorum
        ? Headcount.of(quorum, situation)
        : Headcount.of((Snapshot.NameNodes) situation.snapshot(), situation);
  }

  private static Judgement arithmetic(Situation given, Plan plan) {
    Situation situation = given.apartFrom(plan);
    if (situation.snapshot() instanceof Snapshot.DataNodes nodes) {
      return new DataNodeRules(nodes, situation, plan).judge();
    }
    Headcount count = headcount(situation);
    return count.size() == 0 ? Judgement.SAFE : new QuorumRules(count, situation, plan).judge();
  }

  private static Judgement knownDefect(Situation situation, Plan plan) {
    long listed =
        situation.named(plan.join()).stream()
            .filter(member -> member.vote() == Member.Vote.VOTER)
            .count();
    if (situation.traits().growth() != Traits.Growth.DEADLOCKS || plan.join().size() == listed) {
      return Judgement.SAFE;
    }
    return Judgement.deny(
        Reason.JOIN_DEADLOCK,
        plan.action()
            + " would never end: the definition has a join-deadlock error, and no join step",
        (plan.kind() == Plan.Kind.REBUILD ? "Rebuild with inPlace: true, or install" : "Install")
            + " the addon under a new name with the label kbguard.io/inject: \"true\", and send an"
            + " Upgrade request with that componentDefinitionName first");
  }

  /** Whether nobody has answered, though some pod says that it is Ready. */
  private static boolean isUnheard(Situation situation) {
    Snapshot snapshot = situation.snapshot();
    return !snapshot.answered()
        && snapshot.members().stream()
            .anyMatch(
                member ->
                    !situation.unready().contains(member.name()) && !situation.neverJoined(member));
  }

  private static Judgement silence(Situation situation, Plan plan) {
    boolean dataNodes = situation.snapshot() instanceof Snapshot.DataNodes;
    boolean needsAnswer =
        plan.kind() == Plan.Kind.SWITCHOVER
            || (!plan.join().isEmpty() && !dataNodes)
            || situation.snapshot().members().stream()
                .anyMatch(member -> plan.destroys(member) && !situation.neverJoined(member));
    if (!needsAnswer && situation.unready().containsAll(plan.down())) {
      return Judgement.SAFE;
    }
    if (!needsAnswer && situation.mayCure(plan)) {
      return Phrases.cure(plan, situation);
    }
    List<Member> asked =
        situation.snapshot() instanceof Snapshot.DataNodes nodes
            ? nodes.nameNodes()
            : situation.snapshot().members().stream()
                .filter(member -> !situation.neverJoined(member))
                .toList();
    boolean refused = asked.stream().allMatch(member -> member.state() == Member.State.DOWN);
    return Judgement.deny(
        Reason.SILENT,
        "%s cannot be judged, since no %s answers: %s"
            .formatted(plan.action(), dataNodes ? "NameNode" : "member", Phrases.ailments(asked)),
        refused
            ? "The engine has likely stopped, or moved to another port: read the members' logs"
            : "The likely cause is a new NetworkPolicy, changed TLS settings or frozen processes:"
                + " let kbguard reach the members");
  }
}
