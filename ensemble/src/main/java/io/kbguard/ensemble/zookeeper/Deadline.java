package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Progress;
import java.time.Duration;
import java.time.Instant;

/** Ends the looks at the other pods, so that a step in doubt holds up its pod only for a while. */
final class Deadline {
  private static final int MOST_LOOKS = 30;
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private final Progress progress;
  private final Instant end = Instant.now().plus(LONGEST);
  private int looks = 1;

  Deadline(Progress progress) {
    this.progress = progress;
  }

  boolean hasPassed() {
    return looks >= MOST_LOOKS || Instant.now().isAfter(end);
  }

  void waitFor(String reason) throws InterruptedException {
    looks++;
    progress.waiting(reason);
  }
}
