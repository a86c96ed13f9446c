package io.kbguard.cluster.audit;

import io.kbguard.cluster.guard.Inspected;
import io.kbguard.ensemble.safety.Member;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Finds a scale-out that does not end, and its cause. */
final class StuckScaleOut {
  private static final String CHECK = "stuck-scale-out";

  private final Inspected ensemble;
  private final Scale scale;
  private final Patience patience;
  private final Subject subject;
  private final List<PodState> pods;

  StuckScaleOut(Inspected ensemble, Scale scale, Patience patience) {
    this.ensemble = ensemble;
    this.scale = scale;
    this.patience = patience;
    subject = Subject.of(ensemble.component());
    pods = scale.joiners().stream().map(name -> PodState.of(ensemble, name, patience)).toList();
  }

  Optional<Item> item() {
    if (!scale.joining().isEmpty()) {
      return Optional.of(joining());
    }
    // KubeBlocks adds no pod while a leave fails, and that has a finding of its own.
    if (scale.unwritten().isEmpty() || !scale.leaving().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        patience.isRecent(scale.asked())
            ? underWay(scale.unwritten())
            : stuck(
                Item.Level.ERROR,
                scale.unwritten(),
                scale.asked(),
                Cause.unknown("KubeBlocks has not changed the InstanceSet", subject)));
  }

  private Item joining() {
    Instant since = Patience.latest(scale.joining().stream().map(Scale.Joiner::since));
    Optional<Cause> crash = first("crash-loop", PodState::crashLoop);
    // No wait ends a deadlock.
    if (crash.isPresent() && ensemble.deadlocks().getAsBoolean()) {
      return stuck(Item.Level.ERROR, scale.joiners(), since, deadlock(crash.get().text()));
    }
    // Pods start in turn, and KubeBlocks records no join until the last one has succeeded.
    if (patience.isRecent(since) || pods.stream().anyMatch(PodState::isSettling)) {
      return underWay(scale.joiners());
    }
    Optional<Cause> cause = stray().or(() -> crash).or(() -> first("pending", PodState::pending));
    if (cause.isEmpty() && isCopying()) {
      return patience.forCopying().isRecent(since)
          ? underWay(scale.joiners())
          : stuck(
              Item.Level.WARNING,
              scale.joiners(),
              since,
              Cause.unknown("the data has still not been copied", subject));
    }
    return stuck(Item.Level.ERROR, scale.joiners(), since, cause.orElseGet(this::lesserCause));
  }

  private boolean isCopying() {
    return Cause.noQuorum(ensemble.health()).isEmpty()
        && ((scale.joining().stream().anyMatch(Scale.Joiner::loading)
                && pods.stream().anyMatch(PodState::exists))
            || joinerThatIs(Member.State.LAGGING).isPresent());
  }

  private Optional<Member> joinerThatIs(Member.State state) {
    return ensemble.health().members().stream()
        .filter(member -> member.state() == state && scale.joiners().contains(member.name()))
        .findFirst();
  }

  private Optional<Cause> stray() {
    return joinerThatIs(Member.State.STRAY)
        .map(
            member ->
                new Cause(
                    "stray",
                    member.name() + " has founded a cluster of its own",
                    "undo the scale-out, so that its volume goes; with the join step, a new member"
                        + " never founds"));
  }

  private Optional<Cause> first(String word, Function<PodState, Optional<String>> trouble) {
    return pods.stream()
        .flatMap(
            pod ->
                trouble
                    .apply(pod)
                    .map(text -> new Cause(word, pod.name() + ": " + text, "see " + pod.command()))
                    .stream())
        .findFirst();
  }

  private Cause lesserCause() {
    return Cause.noQuorum(ensemble.health())
        .or(
            () ->
                first("not-ready", pod -> pod.exists() ? pod.trouble() : Optional.empty())
                    .map(
                        cause ->
                            ensemble.deadlocks().getAsBoolean() ? deadlock(cause.text()) : cause))
        .or(() -> pods.stream().filter(pod -> !pod.exists()).findFirst().map(this::missing))
        .orElseGet(
            () ->
                new Cause(
                    "member-join",
                    "the new pods are Ready, but memberJoin has not succeeded; why is unknown",
                    Cause.events(subject)));
  }

  private Cause missing(PodState joiner) {
    return ensemble.wanted().stream()
        .map(name -> PodState.of(ensemble, name, patience))
        .filter(pod -> pod.exists() && !pod.isReady())
        .findFirst()
        .map(
            earlier ->
                new Cause(
                    "no-pod",
                    joiner.name() + " has no pod, while " + earlier.name() + " is not Ready",
                    "pods are created in turn; see " + earlier.command()))
        .orElseGet(
            () ->
                new Cause(
                    "no-pod",
                    joiner.name() + " has no pod; why is unknown",
                    "look for a quota or a denial in `kubectl -n %s describe instanceset %s`"
                        .formatted(subject.namespace(), subject.name())));
  }

  private Cause deadlock(String symptom) {
    return new Cause(
        "join-deadlock",
        "the definition %s has a join-deadlock error. %s"
            .formatted(ensemble.component().at("/spec/compDef").asString(""), symptom),
        "undo the scale-out, and move to a definition with the join step; see `kbguard explain"
            + " join-deadlock`");
  }

  private Item underWay(List<String> names) {
    return Item.underWay(subject, "joining: " + String.join(", ", names));
  }

  private Item stuck(Item.Level level, List<String> names, Instant since, Cause cause) {
    return cause.item(subject, CHECK, level, "the scale-out to", names, since);
  }
}
