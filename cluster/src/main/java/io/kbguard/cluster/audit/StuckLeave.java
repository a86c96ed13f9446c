package io.kbguard.cluster.audit;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.status.Observation;
import io.kbguard.cluster.status.StalledActions;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import java.util.Optional;
import java.util.Set;

/** Finds a scale-in that does not end, and its cause. */
final class StuckLeave {
  private final Ensemble ensemble;
  private final EnsembleStatus status;
  private final ScalingProgress scale;
  private final GracePeriod grace;
  private final ObjectReference subject;

  StuckLeave(Observation observation, ScalingProgress scale, GracePeriod grace) {
    ensemble = observation.ensemble();
    status = observation.status();
    this.scale = scale;
    this.grace = grace;
    subject = ObjectReference.of(ensemble.owner());
  }

  Optional<AuditItem> item() {
    if (scale.leaving().isEmpty()) {
      return Optional.empty();
    }
    AuditItem underWay =
        AuditItem.underWay(subject, "leaving: " + String.join(", ", scale.leaving()));
    if (grace.isRecent(scale.asked())) {
      return Optional.of(underWay);
    }
    Optional<StuckCause> cause =
        absentMember().or(() -> StuckCause.noQuorum(status)).or(this::nowhereToCopy);
    if (cause.isPresent()) {
      return Optional.of(stuck(AuditItem.Level.ERROR, cause.get()));
    }
    if (status.members().stream().noneMatch(this::isDecommissioning)) {
      return Optional.of(
          stuck(
              AuditItem.Level.ERROR,
              StuckCause.unknown("KubeBlocks has not let them go", subject)));
    }
    return Optional.of(
        grace.forCopying().isRecent(scale.asked())
            ? underWay
            : stuck(
                AuditItem.Level.WARNING,
                new StuckCause(
                    "unknown",
                    "decommissioning has not finished, and the cause is unknown",
                    AuditedEngine.of(status.engine()).handoverAdvice())));
  }

  private Optional<StuckCause> absentMember() {
    return scale.leaving().stream()
        .filter(name -> stall(name).isPresent() && isAbsent(name))
        .findFirst()
        .map(
            name -> {
              PodStatus pod = PodStatus.of(ensemble, name, grace);
              return new StuckCause(
                  pod.exists() ? (serves(name) ? "precondition" : "member-down") : "no-pod",
                  "memberLeave stalls for %s, since %s%s"
                      .formatted(
                          name,
                          stall(name).orElseThrow(),
                          pod.trouble().map(text -> " (" + text + ")").orElse("")),
                  "bring the pod back, or see \"A leave that stalls\" in kbguard's runbook");
            });
  }

  private boolean serves(String name) {
    return status.members().stream()
        .anyMatch(member -> member.name().equals(name) && member.serves());
  }

  /** Silence says nothing of one member when the audit reaches none. */
  private boolean isAbsent(String name) {
    return !status.isUnreached() || status.unready().contains(name);
  }

  private Optional<String> stall(String name) {
    return status.where(member -> member.name().equals(name)).stream()
        .flatMap(member -> StalledActions.leave(ensemble, member).stream())
        .findFirst();
  }

  private boolean isDecommissioning(MemberStatus member) {
    return scale.leaving().contains(member.name())
        && AuditedEngine.of(status.engine()).isHandingOver(member);
  }

  /** Asks what the guards would have said, had the members not begun to hand over their data. */
  private Optional<StuckCause> nowhereToCopy() {
    if (status.engine().hasVoters()
        || status.snapshot().presumed().isPresent()
        || !status.snapshot().answered()) {
      return Optional.empty();
    }
    EnsembleStatus before =
        status
            .withSnapshot(
                status.snapshot().map(each -> isDecommissioning(each) ? inService(each) : each))
            .withGoing(Set.of());
    return Safety.judge(
            before, Plan.of("decommissioning", Plan.Kind.ROUTINE).removing(scale.leaving()))
        .denial()
        // That is a danger, and no cause of a stall.
        .filter(denial -> denial.reason() != DenialReason.LAST_COPY)
        .map(denial -> new StuckCause(denial.reason().id(), denial.finding(), denial.advice()));
  }

  private static MemberStatus inService(MemberStatus member) {
    return MemberStatus.unheard(
        member.name(), member.id(), member.vote(), MemberStatus.State.SERVING, "");
  }

  private AuditItem stuck(AuditItem.Level level, StuckCause cause) {
    return cause.item(
        subject, "stuck-leave", level, "the leave of", scale.leaving(), scale.asked());
  }
}
