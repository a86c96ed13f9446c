package io.kbguard.cluster.audit;

import io.kbguard.ensemble.safety.EnsembleStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * Why a scale does not end.
 *
 * @param word for programs; it never changes
 */
record StuckCause(String word, String text, String help) {
  static StuckCause unknown(String text, ObjectReference component) {
    return new StuckCause("unknown", text + ", and the cause is unknown", events(component));
  }

  /** Returns the finding that {@code work}, such as "the leave of", is stuck for some pods. */
  AuditItem item(
      ObjectReference subject,
      String check,
      AuditItem.Level level,
      String work,
      List<String> pods,
      Instant since) {
    String message =
        "%s %s has not ended since %s: %s"
            .formatted(work, String.join(", ", pods), since.truncatedTo(ChronoUnit.SECONDS), text);
    return new AuditItem(subject, check, level, word, pods, message, help);
  }

  /** Returns the advice to read what KubeBlocks has said. */
  static String events(ObjectReference component) {
    return "KubeBlocks reports its own errors in `kubectl -n %s describe component %s`"
        .formatted(component.namespace(), component.name());
  }

  /** Returns the ensemble's own state, if that keeps any member from joining or leaving. */
  static Optional<StuckCause> noQuorum(EnsembleStatus status) {
    return status.engine().hasVoters()
            && !status.isUnreached()
            && !status.isUnfinished()
            && status.failuresTolerated().orElse(0) < 0
        ? Optional.of(
            new StuckCause(
                "no-quorum",
                "the ensemble has no quorum to change its members with",
                "restore the quorum first"))
        : Optional.empty();
  }
}
