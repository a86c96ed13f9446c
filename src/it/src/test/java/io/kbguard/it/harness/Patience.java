package io.kbguard.it.harness;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what must happen, with a limit that only a fault reaches. */
public final class Patience {
  private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("kbguard.patience", 180));

  private static final Duration POLL = Duration.ofMillis(Long.getLong("kbguard.pollMillis", 250));

  private Patience() {}

  public static void until(String what, Callable<Boolean> condition) {
    polling(what).until(condition);
  }

  public static void untilAsserted(String what, ThrowingRunnable assertion) {
    polling(what).untilAsserted(assertion);
  }

  /** Watches for what must not happen, for longer than an election takes. */
  public static void throughout(String what, ThrowingRunnable assertion) {
    throughout(what, Duration.ofSeconds(4), assertion);
  }

  public static void throughout(String what, Duration time, ThrowingRunnable assertion) {
    Instant end = Instant.now().plus(time);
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
        .pollInterval(POLL)
        .atMost(LIMIT)
        .ignoreExceptionsInstanceOf(IOException.class);
  }
}
