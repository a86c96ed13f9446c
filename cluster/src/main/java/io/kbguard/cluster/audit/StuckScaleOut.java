package io.kbguard.cluster.audit;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Finds a scale-out that does not end, and its cause. */
final class StuckScaleOut {
  private static final String CHECK = "stuck-scale-out";

  private final Ensemble ensemble;
  private final EnsembleStatus status;
  private final ScalingProgress scale;
  private final GracePeriod grace;
  private final ObjectReference subject;
  private final List<PodStatus> pods;
  private final BooleanSupplier deadlocks;

  /** {@code deadlocks} runs the rules, to tell whether the definition has a join-deadlock error. */
  StuckScaleOut(
      Observation observation,
      ScalingProgress scale,
      GracePeriod grace,
      BooleanSupplier deadlocks) {
    this.deadlocks = deadlocks;
    ensemble = observation.ensemble();
    status = observation.status();
    this.scale = scale;
    this.grace = grace;
    subject = ObjectReference.of(ensemble.owner());
    pods = scale.joiners().stream().map(name -> PodStatus.of(ensemble, name, grace)).toList();
  }

  Optional<AuditItem> item() {
    if (!scale.joining().isEmpty()) {
      return Optional.of(joining());
    }
    // KubeBlocks adds no pod while a leave fails, and that has a finding of its own.
    if (scale.unwritten().isEmpty() || !scale.leaving().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        grace.isRecent(scale.asked())
            ? underWay(scale.unwritten())
            : stuck(
                AuditItem.Level.ERROR,
                scale.unwritten(),
                scale.asked(),
                StuckCause.unknown("KubeBlocks has not changed the InstanceSet", subject)));
  }

  private AuditItem joining() {
    Instant since = GracePeriod.latest(scale.joining().stream().map(ScalingProgress.Joiner::since));
    Optional<StuckCause> crash = first("crash-loop", PodStatus::crashLoop);
    // No wait ends a deadlock.
    if (crash.isPresent() && deadlocks.getAsBoolean()) {
      return stuck(AuditItem.Level.ERROR, scale.joiners(), since, deadlock(crash.get().text()));
    }
    // Pods start in turn, and KubeBlocks records no join until the last one has succeeded.
    if (grace.isRecent(since) || pods.stream().anyMatch(PodStatus::isSettling)) {
      return underWay(scale.joiners());
    }
    Optional<StuckCause> cause =
        stray().or(() -> crash).or(() -> first("pending", PodStatus::pending));
    if (cause.isEmpty() && isCopying()) {
      return grace.forCopying().isRecent(since)
          ? underWay(scale.joiners())
          : stuck(
              AuditItem.Level.WARNING,
              scale.joiners(),
              since,
              StuckCause.unknown("the data has still not been copied", subject));
    }
    return stuck(AuditItem.Level.ERROR, scale.joiners(), since, cause.orElseGet(this::lesserCause));
  }

  private boolean isCopying() {
    return StuckCause.noQuorum(status).isEmpty()
        && ((scale.joining().stream().anyMatch(ScalingProgress.Joiner::loading)
                && pods.stream().anyMatch(PodStatus::exists))
            || joinerThatIs(MemberStatus.State.LAGGING).isPresent());
  }

  private Optional<MemberStatus> joinerThatIs(MemberStatus.State state) {
    return status.members().stream()
        .filter(member -> member.state() == state && scale.joiners().contains(member.name()))
        .findFirst();
  }

  private Optional<StuckCause> stray() {
    return joinerThatIs(MemberStatus.State.STRAY)
        .map(
            member ->
                new StuckCause(
                    "stray",
                    member.name() + " has founded a cluster of its own",
                    "undo the scale-out, so that its volume goes; with the join step, a new member"
                        + " never founds"));
  }

  private Optional<StuckCause> first(String word, Function<PodStatus, Optional<String>> trouble) {
    return pods.stream()
        .flatMap(
            pod ->
                trouble
                    .apply(pod)
                    .map(
                        text ->
                            new StuckCause(word, pod.name() + ": " + text, "see " + pod.command()))
                    .stream())
        .findFirst();
  }

  private StuckCause lesserCause() {
    return StuckCause.noQuorum(status)
        .or(
            () ->
                first("not-ready", pod -> pod.exists() ? pod.trouble() : Optional.empty())
                    .map(cause -> deadlocks.getAsBoolean() ? deadlock(cause.text()) : cause))
        .or(() -> pods.stream().filter(pod -> !pod.exists()).findFirst().map(this::missing))
        .orElseGet(
            () ->
                new StuckCause(
                    "member-join",
                    "the new pods are Ready, but memberJoin has not succeeded; why is unknown",
                    StuckCause.events(subject)));
  }

  private StuckCause missing(PodStatus joiner) {
    return ensemble.wanted().stream()
        .map(name -> PodStatus.of(ensemble, name, grace))
        .filter(pod -> pod.exists() && !pod.isReady())
        .findFirst()
        .map(
            earlier ->
                new StuckCause(
                    "no-pod",
                    joiner.name() + " has no pod, while " + earlier.name() + " is not Ready",
                    "pods are created in turn; see " + earlier.command()))
        .orElseGet(
            () ->
                new StuckCause(
                    "no-pod",
                    joiner.name() + " has no pod; why is unknown",
                    "look for a quota or a denial in `kubectl -n %s describe instanceset %s`"
                        .formatted(subject.namespace(), subject.name())));
  }

  private StuckCause deadlock(String symptom) {
    return new StuckCause(
        "join-deadlock",
        "the definition %s has a join-deadlock error. %s"
            .formatted(ensemble.owner().at("/spec/compDef").asString(""), symptom),
        "undo the scale-out, and move to a definition with the join step; see `kbguard explain"
            + " join-deadlock`");
  }

  private AuditItem underWay(List<String> names) {
    return AuditItem.underWay(subject, "joining: " + String.join(", ", names));
  }

  private AuditItem stuck(
      AuditItem.Level level, List<String> names, Instant since, StuckCause cause) {
    return cause.item(subject, CHECK, level, "the scale-out to", names, since);
  }
}
