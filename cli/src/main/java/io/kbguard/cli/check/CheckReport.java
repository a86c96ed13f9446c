package io.kbguard.cli.check;

import io.kbguard.cli.ExitStatus;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Verdict;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One answer of {@code kbguard check}. */
record CheckReport(List<EnsembleStatus> ensembles, Optional<Verdict> verdict) {
  /** Something that can be asked again and again. */
  interface Subject extends Closeable {
    CheckReport ask() throws IOException, InterruptedException;

    @Override
    default void close() throws IOException {}
  }

  /** Whether an engine that has a probe told nothing, so that the answer is a guess at best. */
  boolean isBlind() {
    return ensembles.stream().anyMatch(EnsembleStatus::isUnreached);
  }

  /** Whether the request is allowed, or without one, whether every member serves. */
  boolean isSafe() {
    return verdict
        .map(Verdict::allowed)
        .orElseGet(() -> ensembles.stream().allMatch(EnsembleStatus::isHealthy));
  }

  /** Whether nothing is wrong, but for members that answered too slowly to be judged. */
  private boolean isUnfinished() {
    return !isSafe()
        && ensembles.stream().anyMatch(EnsembleStatus::isUnfinished)
        && ensembles.stream().allMatch(each -> each.isHealthy() || each.isUnfinished());
  }

  int exitStatus() {
    // Pods that are not Ready show that something is wrong, with or without the engine's word.
    boolean sick = !isSafe() && ensembles.stream().anyMatch(each -> !each.unready().isEmpty());
    if ((isBlind() || isUnfinished()) && !sick) {
      return ExitStatus.COULD_NOT;
    }
    return isSafe() ? 0 : 1;
  }
}
