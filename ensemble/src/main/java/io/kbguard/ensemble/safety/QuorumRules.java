package io.kbguard.ensemble.safety;

import com.google.common.collect.Sets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What members that need a quorum can survive. A plan is safe if enough voters of the engine's own
 * list serve at every moment, whatever the order in which its members go.
 */
final class QuorumRules {
  private final Headcount count;
  private final Situation situation;
  private final Plan plan;
  private final int sound;

  QuorumRules(Headcount count, Situation situation, Plan plan) {
    this.count = count;
    this.situation = situation;
    this.plan = plan;
    sound = count.count(situation::isSound);
  }

  Judgement judge() {
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return requireQuorum().and(this::switchover);
    }
    return split().and(this::minorityList).and(this::removal).and(this::growth).and(this::restart);
  }

  /** In a split, no list says who counts: a member that seems a stranger may hold the data. */
  private Judgement split() {
    if (count.status() != Snapshot.Quorum.Status.SPLIT) {
      return Judgement.SAFE;
    }
    boolean stops = !situation.mayCure(plan);
    boolean touches =
        situation.snapshot().members().stream()
            .filter(
                member ->
                    !situation.isDead(member) && !situation.unjoined().contains(member.name()))
            .anyMatch(
                member -> plan.destroys(member) || (stops && plan.down().contains(member.name())));
    return touches ? requireQuorum() : Judgement.SAFE;
  }

  /**
   * A stray that is the only one to answer lists itself alone. Its word must not cost the others
   * their volumes. Where no memberLeave shrinks the list, a person has done so on purpose.
   */
  private Judgement minorityList() {
    Map<Boolean, List<Member>> unlisted =
        situation.snapshot().members().stream()
            .filter(member -> !situation.unjoined().contains(member.name()))
            .collect(Collectors.partitioningBy(member -> member.vote() == Member.Vote.UNLISTED));
    List<Member> outside = unlisted.getOrDefault(true, List.of());
    int inside = unlisted.getOrDefault(false, List.of()).size();
    List<Member> lost =
        outside.stream()
            .filter(
                member ->
                    plan.wipe().contains(member.name())
                        || (situation.traits().leaves() && plan.destroys(member)))
            .toList();
    if (lost.isEmpty() || outside.size() <= inside) {
      return Judgement.SAFE;
    }
    return Judgement.deny(
        Reason.MINORITY_LIST,
        "%s would destroy the data of %s on the word of a member list that holds only %d of the %d pods that have joined"
            .formatted(plan.action(), Phrases.names(lost), inside, inside + outside.size()),
        "Start the unlisted members, and find out which side holds the data");
  }

  private Judgement switchover() {
    List<Member> fit = count.where(member -> situation.isSound(member) && !member.leads());
    if (plan.candidate()
        .map(name -> fit.stream().anyMatch(member -> member.name().equals(name)))
        .orElse(!fit.isEmpty())) {
      return Judgement.SAFE;
    }
    return Judgement.deny(
        Reason.CANDIDATE,
        plan.action()
            + " cannot succeed: "
            + plan.candidate().map(this::unfitness).orElse("no other " + count.noun() + " serves"),
        fit.isEmpty()
            ? "No member qualifies: repair or add one first"
            : "Choose one that qualifies: " + Phrases.names(fit));
  }

  private String unfitness(String name) {
    List<Member> found = situation.named(Set.of(name));
    if (found.isEmpty()) {
      return name + " is not a member";
    }
    if (found.get(0).leads()) {
      return name + " leads already";
    }
    return count.voters().contains(found.get(0)) ? Phrases.ailments(found) : name + " has no vote";
  }

  private Judgement removal() {
    List<Member> lost =
        count.where(member -> plan.destroys(member) && !situation.neverJoined(member));
    if (lost.isEmpty()) {
      return Judgement.SAFE;
    }
    int leaving =
        (int) lost.stream().filter(member -> plan.leave().contains(member.name())).count();
    if (leaving > 0 && situation.traits().growth() == Traits.Growth.FIXED) {
      return Phrases.fixedMembers(plan);
    }
    int joined = plan.kind() == Plan.Kind.REBUILD ? newVoters() : 0;
    if (leaving == count.size() + joined) {
      return Judgement.deny(
          Reason.LAST_MEMBER,
          plan.action() + " would remove every " + count.noun(),
          "To shut the ensemble down, use a Stop request");
    }
    int serving = (int) lost.stream().filter(Member::serves).count();
    Judgement verdict =
        serving == 0
            ? requireMajority(Member::serves)
            : requireQuorum().and(() -> afterLosing(serving, leaving, joined));
    return verdict.and(
        () -> leaving == 0 ? Judgement.SAFE : remainder(count.size() + joined, leaving));
  }

  /** The worst order takes the healthy members first, while the list is still long. */
  private Judgement afterLosing(int serving, int leaving, int joined) {
    int left = sound + joined - serving;
    boolean shrinks = leaving > 0 && situation.traits().leaves();
    int listed = count.size() + joined - (shrinks ? serving : 0);
    if (left >= count.neededOf(listed)) {
      return Judgement.SAFE;
    }
    String finding = plan.action() + " would leave " + count.tally(left, listed);
    if (leaving > 0 && !shrinks && listed - leaving < count.neededOf(listed)) {
      return Judgement.deny(
          Reason.NO_MEMBER_LEAVE,
          finding + ": the definition has no memberLeave to shrink the member list",
          "Remove the members from the engine's own list first");
    }
    return Phrases.shortOf(
        lacking(), Reason.QUORUM, finding, "Add members first, or take fewer at once");
  }

  private Judgement remainder(int listed, int leaving) {
    int left = listed - leaving;
    if (!situation.traits().leaves() && count.byMajority()) {
      return Judgement.warn(
          "the definition has no memberLeave, so after the %s the engine still counts %s, with %d running"
              .formatted(plan.action(), Phrases.count(listed, count.noun()), left));
    }
    return count.isFragile(left)
        ? Judgement.warn(
            "after the %s there will be %s, so any failure or restart will be an outage"
                .formatted(plan.action(), Phrases.count(left, count.noun())))
        : Judgement.SAFE;
  }

  /** Returns those that join, and are not in the list already. */
  private Set<String> newcomers() {
    Set<String> names = new HashSet<>(plan.join());
    count
        .where(member -> member.vote() == Member.Vote.VOTER)
        .forEach(member -> names.remove(member.name()));
    return names;
  }

  private int newVoters() {
    return Sets.difference(newcomers(), situation.traits().observers()).size();
  }

  private Judgement growth() {
    if (newcomers().isEmpty() || !count.byMajority()) {
      return Judgement.SAFE;
    }
    if (situation.traits().growth() == Traits.Growth.FIXED) {
      return Phrases.fixedMembers(plan);
    }
    // A list that was never shrunk may still hold them, and be waiting for just these members.
    if (!situation.traits().leaves()
        && count.voters().stream()
            .allMatch(
                member -> member.vote() == Member.Vote.UNKNOWN && member.state().answered())) {
      return Judgement.warn(
          plan.action()
              + " is allowed as a possible repair: every member is up, yet none has a leader");
    }
    return plan.kind() == Plan.Kind.REBUILD
        ? requireMajority(Member::serves)
        : requireQuorum().and(this::entry);
  }

  private Judgement entry() {
    // Within one scale, KubeBlocks removes before it adds.
    int leaving = count.count(member -> plan.leave().contains(member.name()));
    int listed = count.size() + 1 - (situation.traits().leaves() ? leaving : 0);
    int left = count.count(member -> situation.isSound(member) && !plan.destroys(member));
    if (situation.traits().growth() == Traits.Growth.CATCHES_UP_FIRST
        || newVoters() == 0
        || left >= count.neededOf(listed)) {
      return Judgement.SAFE;
    }
    return Phrases.shortOf(
        lacking(),
        Reason.UNSAFE_JOIN,
        "%s would add a voter before it runs, leaving %s"
            .formatted(plan.action(), count.tally(left, listed)),
        "Adopt kbguard's join step, with which a new member catches up before it votes");
  }

  private Judgement restart() {
    List<Member> stopped =
        count.where(member -> plan.down().contains(member.name()) && !plan.destroys(member));
    if (stopped.stream().allMatch(this::costsNothing)) {
      return Judgement.SAFE;
    }
    Judgement verdict = count.commits() ? withLeader(stopped) : withoutLeader();
    return !verdict.allowed() && situation.mayCure(plan) ? Phrases.cure(plan, situation) : verdict;
  }

  /** A member that only seems to be out may be what keeps the quorum. */
  private boolean costsNothing(Member member) {
    return situation.isDead(member)
        || switch (member.state()) {
          case STRAY -> true;
          case NOT_SERVING -> count.commits() && sound >= count.needed();
          case SILENT -> !count.commits();
          default -> false;
        };
  }

  private Judgement withLeader(List<Member> stopped) {
    int listed =
        count.size()
            - count.count(
                member -> situation.traits().leaves() && plan.leave().contains(member.name()));
    int staying = count.count(member -> situation.isSound(member) && !plan.destroys(member));
    int together =
        Math.min(plan.atOnce(), (int) stopped.stream().filter(situation::isSound).count());
    Judgement strays = plan.isOnePod() ? requireNoStray().relaxed() : requireNoStray();
    if (staying - together >= count.neededOf(listed)) {
      return strays;
    }
    if (count.isFragile(listed) && staying == listed) {
      return strays.and(
          () ->
              Judgement.warn(
                  "%s means an outage, which cannot be avoided with %s"
                      .formatted(plan.action(), Phrases.count(listed, count.noun()))));
    }
    return strays.and(
        () ->
            Phrases.shortOf(
                lacking(),
                Reason.QUORUM,
                plan.action() + " would leave " + count.tally(staying - together, listed),
                "Lower instanceUpdateStrategy.rollingUpdate.maxUnavailable"));
  }

  private Judgement withoutLeader() {
    boolean hopeless = count.count(member -> !situation.isDead(member)) < count.needed();
    boolean mayRepair =
        switch (plan.kind()) {
          case CHANGE -> hopeless || !situation.isElecting();
          case STEP -> !situation.isElecting();
          // Enough members are up, and still elect nobody: a restart is all that is left.
          default -> enoughAreUp() && !situation.isElecting();
        };
    if (count.status() == Snapshot.Quorum.Status.SPLIT) {
      return requireQuorum();
    }
    if (mayRepair) {
      return Judgement.warn(plan.action() + " is allowed as a possible repair: " + paralysis());
    }
    return plan.kind() == Plan.Kind.CHANGE || plan.kind() == Plan.Kind.STEP
        ? Phrases.electing(plan, paralysis())
        : requireQuorum();
  }

  private Judgement requireQuorum() {
    return requireMajority(situation::isSound).and(this::requireNoStray);
  }

  private Judgement requireMajority(Predicate<Member> counts) {
    if (count.status() == Snapshot.Quorum.Status.SPLIT) {
      return Judgement.deny(
          Reason.SPLIT,
          plan.action() + " is unsafe while the ensemble is split: " + count.detail(),
          "Find out which side holds the data, then delete the other side's pods");
    }
    if (!count.commits()) {
      return enoughAreUp() && situation.isElecting()
          ? Phrases.electing(plan, paralysis())
          : Judgement.deny(
              Reason.NO_QUORUM,
              plan.action() + " is unsafe while " + paralysis(),
              "Bring enough members back with their data first");
    }
    int serving = count.count(counts);
    return serving >= count.needed()
        ? Judgement.SAFE
        : Phrases.shortOf(
            lacking(),
            Reason.QUORUM,
            plan.action() + " would start from " + count.tally(serving, count.size()),
            "Repair the ensemble first");
  }

  private Judgement requireNoStray() {
    List<Member> strays =
        situation.snapshot().members().stream()
            .filter(member -> member.state() == Member.State.STRAY && !plan.destroys(member))
            .toList();
    return strays.isEmpty()
        ? Judgement.SAFE
        : Judgement.deny(
            Reason.STRAY,
            plan.action() + " is unsafe while " + Phrases.ailments(strays),
            "Rebuild or remove " + Phrases.names(strays) + " first");
  }

  private boolean isUp(Member member) {
    return member.state().answered() && member.state() != Member.State.STRAY;
  }

  private boolean enoughAreUp() {
    return count.count(this::isUp) >= count.needed();
  }

  private String paralysis() {
    List<Member> out = count.where(member -> !isUp(member));
    String cause = out.isEmpty() ? count.detail() : Phrases.ailments(out);
    return "the ensemble has no working leader, with %d of %s up and %d needed%s"
        .formatted(
            count.size() - out.size(),
            Phrases.count(count.size(), count.noun()),
            count.needed(),
            cause.isEmpty() ? "" : ": " + cause);
  }

  private List<Member> lacking() {
    return count.where(member -> !situation.isSound(member));
  }
}
