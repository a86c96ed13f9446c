package io.kbguard.ensemble.safety;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Judges a plan. Every method is a pure function. */
public final class Safety {
  private static final Set<Reason> CERTAIN =
      EnumSet.of(
          Reason.QUORUM,
          Reason.NO_QUORUM,
          Reason.BUSY,
          Reason.NO_MEMBER_LEAVE,
          Reason.LAST_MEMBER,
          Reason.FIXED_MEMBERS);

  private Safety() {}

  /** Judges by what the engine has said, or by its silence. */
  public static Judgement judge(Situation situation, Plan plan) {
    return knownDefect(situation, plan)
        .and(() -> isUnheard(situation) ? silence(situation, plan) : arithmetic(situation, plan));
  }

  /**
   * Judges by a snapshot that was made up from roles and readiness. It refuses only what is sure to
   * cost the quorum, and warns of the rest.
   */
  public static Judgement presume(Situation situation, Plan plan) {
    return knownDefect(situation, plan)
        .and(
            () -> {
              Plan losses = plan.kind() == Plan.Kind.REBUILD ? plan : plan.adding(Set.of());
              Judgement verdict = arithmetic(situation, losses);
              boolean certain =
                  plan.kind() != Plan.Kind.SWITCHOVER
                      && !mendsPair(situation, plan)
                      && verdict
                          .denial()
                          .filter(each -> CERTAIN.contains(each.reason()))
                          .isPresent();
              return certain ? verdict : verdict.relaxed();
            });
  }

  /** Two members with voting roles are often a primary and its standby, which can be replaced. */
  private static boolean mendsPair(Situation situation, Plan plan) {
    return headcount(situation).size() <= 2
        && plan.down().isEmpty()
        && situation.named(plan.released()).stream().noneMatch(Member::serves);
  }

  /** Returns how many more members may fail. Below zero, the ensemble does not work now. */
  public static int bears(Situation situation) {
    if (situation.snapshot() instanceof Snapshot.DataNodes nodes) {
      return DataNodeRules.bears(nodes);
    }
    Headcount count = headcount(situation);
    return count.commits() ? Math.max(0, count.count(Member::serves) - count.needed()) : -1;
  }

  private static Headcount headcount(Situation situation) {
    return situation.snapshot() instanceof Snapshot.Quorum quorum
        ? Headcount.of(quorum, situation)
        : Headcount.of((Snapshot.NameNodes) situation.snapshot(), situation);
  }

  private static Judgement arithmetic(Situation given, Plan plan) {
    // A plan that asks again for its own members is judged as it was the first time.
    Set<String> others = new HashSet<>(given.going());
    others.removeAll(plan.released());
    Situation situation = given.withGoing(others);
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
