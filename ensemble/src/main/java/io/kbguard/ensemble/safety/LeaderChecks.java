package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * What {@link Majority} and {@link Failover} both ask of members that follow one leader: that there
 * is such a leader, that there is only one, and that no member belongs to another cluster.
 *
 * @param counted the members on which the leadership rests
 * @param needed how many of those must be up for one of them to lead
 * @param noun what one of them is called
 */
record LeaderChecks(
    EnsembleStatus status, Plan plan, List<MemberStatus> counted, int needed, String noun) {
  List<MemberStatus> where(Predicate<MemberStatus> test) {
    return counted.stream().filter(test).toList();
  }

  int count(Predicate<MemberStatus> test) {
    return where(test).size();
  }

  /** Returns the members that the plan takes out, or whose data it destroys. */
  List<MemberStatus> destroyed() {
    return where(member -> plan.destroys(member) && !status.neverJoined(member));
  }

  /** Returns how many sound members the plan leaves their data. */
  int staying() {
    return count(member -> status.isSound(member) && !plan.destroys(member));
  }

  private boolean isSplit() {
    return status.snapshot().status() == Snapshot.Status.SPLIT;
  }

  /** In a split, no list says who counts: a member that seems a stranger may hold the data. */
  Verdict requireUndivided() {
    boolean stops = !status.mayCure(plan);
    boolean touches =
        status.members().stream()
            .filter(member -> !status.isDead(member) && !status.unjoined().contains(member.name()))
            .anyMatch(
                member -> plan.destroys(member) || (stops && plan.down().contains(member.name())));
    return isSplit() && touches ? requireHealth() : Verdict.SAFE;
  }

  /** Requires a leader, enough members that will go on serving, and no stray. */
  Verdict requireHealth() {
    return requireLeader(status::isSound).and(this::requireNoStray);
  }

  /** Requires a leader, and enough members that pass a test. */
  Verdict requireLeader(Predicate<MemberStatus> serves) {
    if (isSplit()) {
      return Verdict.deny(
          DenialReason.SPLIT,
          plan.action() + " is unsafe while the ensemble is split: " + status.snapshot().detail(),
          "Find out which side holds the data, then delete the other side's pods");
    }
    if (!status.snapshot().isLed()) {
      return enoughAreUp() && status.isElecting()
          ? Explanations.electing(plan, noLeader())
          : Verdict.deny(
              DenialReason.NO_QUORUM,
              plan.action() + " is unsafe while " + noLeader(),
              "Bring enough members back with their data first");
    }
    int serving = count(serves);
    return serving >= needed
        ? Verdict.SAFE
        : tooFew(
            DenialReason.QUORUM,
            " would start from " + Explanations.tally(serving, counted.size(), noun, needed),
            "Repair the ensemble first");
  }

  private Verdict requireNoStray() {
    List<MemberStatus> strays =
        status.where(
            member -> member.state() == MemberStatus.State.STRAY && !plan.destroys(member));
    return strays.isEmpty()
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.STRAY,
            plan.action() + " is unsafe while " + Explanations.ailments(strays),
            "Rebuild or remove " + Explanations.names(strays) + " first");
  }

  /** Refuses the plan, and names the members that are sick or going. */
  Verdict tooFew(DenialReason reason, String effect, String ifNoneIsSick) {
    return Explanations.shortOf(
        where(member -> !status.isSound(member)), reason, plan.action() + effect, ifNoneIsSick);
  }

  Verdict lastMember() {
    return Verdict.deny(
        DenialReason.LAST_MEMBER,
        plan.action() + " would remove every " + noun,
        "To shut the ensemble down, use a Stop request");
  }

  Verdict unavoidableOutage(int size) {
    return Verdict.warnOfOutage(
        "%s means an outage, which cannot be avoided with %s"
            .formatted(plan.action(), Explanations.count(size, noun)));
  }

  Verdict noneToSpare(int size) {
    return Verdict.warn(
        "after the %s there will be %s, so any failure or restart will be an outage"
            .formatted(plan.action(), Explanations.count(size, noun)));
  }

  /** {@code bar} says why the engine would not promote a member, if it would not. */
  Verdict switchover(Function<MemberStatus, Optional<String>> bar) {
    return requireHealth().and(() -> requireCandidate(bar));
  }

  private Verdict requireCandidate(Function<MemberStatus, Optional<String>> bar) {
    List<MemberStatus> fit =
        where(member -> status.isSound(member) && !member.leads() && bar.apply(member).isEmpty());
    boolean found =
        plan.candidate()
            .map(name -> fit.stream().anyMatch(member -> member.name().equals(name)))
            .orElse(!fit.isEmpty());
    return found
        ? Verdict.SAFE
        : Explanations.noCandidate(
            plan,
            plan.candidate()
                .map(name -> unfitness(name, bar))
                .orElse("no other " + noun + " serves"),
            fit);
  }

  private String unfitness(String name, Function<MemberStatus, Optional<String>> bar) {
    List<MemberStatus> found = status.named(Set.of(name));
    if (found.isEmpty()) {
      return name + " is not a member";
    }
    if (found.get(0).leads()) {
      return name + " leads already";
    }
    Optional<String> cause = bar.apply(found.get(0));
    if (cause.isPresent() && found.get(0).serves()) {
      return name + " " + cause.get();
    }
    return counted.contains(found.get(0)) ? Explanations.ailments(found) : name + " has no vote";
  }

  /**
   * Judges the members that go down and come back.
   *
   * @param whileLed decides for an ensemble that works, from how many sound members are down at
   *     once
   */
  Verdict restart(IntFunction<Verdict> whileLed) {
    List<MemberStatus> stopped =
        where(member -> plan.down().contains(member.name()) && !plan.destroys(member));
    if (stopped.stream().allMatch(this::costsNothing)) {
      return Verdict.SAFE;
    }
    int together = Math.min(plan.atOnce(), (int) stopped.stream().filter(status::isSound).count());
    Verdict verdict =
        status.snapshot().isLed()
            ? (plan.isOnePod() ? requireNoStray().relaxed() : requireNoStray())
                .and(() -> whileLed.apply(together))
            : restartWithoutLeader();
    return Explanations.unlessCure(verdict, plan, status);
  }

  /** A member that only seems to be out may be what keeps the quorum. */
  private boolean costsNothing(MemberStatus member) {
    return status.isDead(member)
        || switch (member.state()) {
          case STRAY -> true;
          case NOT_SERVING -> status.snapshot().isLed() && count(status::isSound) >= needed;
          case SILENT -> !status.snapshot().isLed();
          default -> false;
        };
  }

  Verdict restartWithoutLeader() {
    if (isSplit()) {
      return requireHealth();
    }
    boolean hopeless = count(member -> !status.isDead(member)) < needed;
    boolean mayRepair =
        switch (plan.kind()) {
          case CHANGE -> hopeless || !status.isElecting();
          case STEP -> !status.isElecting();
          // Enough members are up, and still elect nobody: a restart is all that is left.
          default -> enoughAreUp() && !status.isElecting();
        };
    if (mayRepair) {
      return Verdict.warn(plan.action() + " is allowed as a possible repair: " + noLeader());
    }
    return plan.kind() == Plan.Kind.CHANGE || plan.kind() == Plan.Kind.STEP
        ? Explanations.electing(plan, noLeader())
        : requireHealth();
  }

  private static boolean isUp(MemberStatus member) {
    return member.state().answered() && member.state() != MemberStatus.State.STRAY;
  }

  private boolean enoughAreUp() {
    return count(LeaderChecks::isUp) >= needed;
  }

  private String noLeader() {
    List<MemberStatus> out = where(member -> !isUp(member));
    String cause = out.isEmpty() ? status.snapshot().detail() : Explanations.ailments(out);
    return "the ensemble has no working leader, with %d of %s up and %d needed%s"
        .formatted(
            counted.size() - out.size(),
            Explanations.count(counted.size(), noun),
            needed,
            cause.isEmpty() ? "" : ": " + cause);
  }
}
