package io.kbguard.cluster.workload;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Spaces out the deletions of one pod. If pods do not pass through the webhook, each comes back as
 * it was. That may be an outage that ends, so the deletions slow down and never stop.
 */
record ReplacementBackoff(int deletions, Instant last) {
  static final ReplacementBackoff NONE = new ReplacementBackoff(0, Instant.EPOCH);

  private static final int AT_ONCE = 2;
  private static final List<Duration> PAUSES =
      List.of(Duration.ofSeconds(30), Duration.ofMinutes(2), Duration.ofMinutes(10));

  /** Whether the pod has been deleted as often as it may be without a pause. */
  boolean hasSlowedDown() {
    return deletions >= AT_ONCE;
  }

  boolean isDue(Instant now) {
    return !hasSlowedDown()
        || !now.isBefore(last.plus(PAUSES.get(Math.min(deletions - AT_ONCE, PAUSES.size() - 1))));
  }

  ReplacementBackoff afterDeletion(Instant now) {
    return new ReplacementBackoff(deletions + 1, now);
  }
}
