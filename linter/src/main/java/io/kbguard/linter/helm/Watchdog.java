package io.kbguard.linter.helm;

import io.kbguard.linter.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import org.jspecify.annotations.Nullable;

/**
 * Kills a process that takes too long or too much memory, or whose caller is interrupted. That ends
 * any read from it.
 */
final class Watchdog extends TimerTask implements AutoCloseable {
  private static final Timer TIMER = new Timer("kbguard-watchdog", true);
  private static final long PERIOD_MILLIS = 50;

  private final Process process;
  private final RenderLimits limits;
  private final Thread caller = Thread.currentThread();
  private final long start = System.nanoTime();
  private boolean closed;
  private @Nullable InputException breach;

  private Watchdog(Process process, RenderLimits limits) {
    this.process = process;
    this.limits = limits;
  }

  static Watchdog over(Process process, RenderLimits limits) {
    Watchdog watchdog = new Watchdog(process, limits);
    TIMER.schedule(watchdog, PERIOD_MILLIS, PERIOD_MILLIS);
    return watchdog;
  }

  /** Kills a process, and what it has started: the user's Helm may be a script. */
  static void kill(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public synchronized void run() {
    if (closed || breach != null) {
      return;
    }
    if (caller.isInterrupted()) {
      breach = new InputException("it was interrupted");
    } else if (System.nanoTime() - start > limits.time().toNanos()) {
      breach = limits.tooSlow();
    } else if (allocatedKiB() >> 10 > limits.memoryMiB()) {
      breach = limits.tooMuchMemory();
    }
    if (breach != null) {
      kill(process);
    }
  }

  /** Only Linux tells. Elsewhere the limit on time is the only one. */
  private long allocatedKiB() {
    try {
      for (String line : Files.readAllLines(Path.of("/proc/" + process.pid() + "/status"))) {
        if (line.startsWith("RssAnon:")) {
          return Long.parseLong(line.replace("RssAnon:", "").replace("kB", "").strip());
        }
      }
      return 0;
    } catch (IOException e) {
      return 0;
    }
  }

  /** Ends the watch, and names the limit for which the process was killed, if it was. */
  @Override
  public synchronized void close() throws InputException {
    closed = true;
    cancel();
    if (breach != null) {
      throw breach;
    }
  }
}
