package io.kbguard.engines.zookeeper.join;

import io.kbguard.ensemble.join.JoinProgress;
import java.time.Instant;

/** Ends the looks at the other pods, so that a step in doubt holds up its pod only for a while. */
final class PeerWait {
  private final JoinProgress progress;
  private final Instant end = Instant.now().plus(ZooKeeperJoin.LONGEST_WAIT);
  private int pauses;

  PeerWait(JoinProgress progress) {
    this.progress = progress;
  }

  /** Each pause stands for a second, however long the caller makes it. */
  boolean hasPassed() {
    return pauses >= ZooKeeperJoin.LONGEST_WAIT.toSeconds() || Instant.now().isAfter(end);
  }

  void waitFor(String reason) throws InterruptedException {
    pauses++;
    progress.waiting(reason);
  }
}
