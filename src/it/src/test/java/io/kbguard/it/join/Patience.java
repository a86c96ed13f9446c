package io.kbguard.it.join;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what must happen, with a limit that only a fault reaches. */
final class Patience {
  private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("kbguard.patience", 180));

  private Patience() {}

  static void until(String what, Callable<Boolean> condition) {
    polling(what).until(condition);
  }

  static void untilAsserted(String what, ThrowingRunnable assertion) {
    polling(what).untilAsserted(assertion);
  }

  /** Watches for what must not happen, for longer than an election takes. */
  static void throughout(String what, ThrowingRunnable assertion) {
    Instant end = Instant.now().plusSeconds(4);
    Awaitility.await(what)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(250))
        .atMost(LIMIT)
        .failFast(assertion)
        .until(() -> Instant.now().isAfter(end));
  }

  private static ConditionFactory polling(String what) {
    return Awaitility.await(what)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .atMost(LIMIT)
        .ignoreExceptionsInstanceOf(IOException.class);
  }
}
