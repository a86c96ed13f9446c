package io.kbguard.webhook;

import io.netty.channel.Channel;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a server answering while its Service learns that it is leaving. The API server holds its
 * connections open, so each answer meanwhile asks it to dial again.
 */
final class Drain {
  /** The API server waits no longer for an answer. */
  private static final Duration LAST_ANSWERS = Duration.ofSeconds(15);

  private static final Duration PAUSE = Duration.ofMillis(10);

  private final AtomicInteger underWay = new AtomicInteger();
  private volatile @Nullable Channel listener;
  private volatile boolean leaving;

  void closes(Channel listener) {
    this.listener = listener;
  }

  /** Serves for that long, stops listening, and returns when the last review has its answer. */
  void await(Duration time) {
    leaving = true;
    pause(time, () -> false);
    Optional.ofNullable(listener).ifPresent(open -> open.close().awaitUninterruptibly());
    pause(LAST_ANSWERS, () -> underWay.get() == 0);
  }

  private static void pause(Duration longest, BooleanSupplier until) {
    long end = System.nanoTime() + longest.toNanos();
    while (end - System.nanoTime() > 0 && !until.getAsBoolean()) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  void reviewBegins() {
    underWay.incrementAndGet();
  }

  void reviewEnds() {
    underWay.decrementAndGet();
  }

  boolean isLeaving() {
    return leaving;
  }

  Optional<String> whyNotReady() {
    return leaving ? Optional.of("it is shutting down") : Optional.empty();
  }
}
