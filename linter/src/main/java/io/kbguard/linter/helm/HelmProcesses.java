package io.kbguard.linter.helm;

import io.kbguard.linter.InputException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;

/**
 * The helper processes. The library swaps the standard streams for each call, so a process renders
 * one chart at a time. A caller never waits for another: if none is idle, it starts one more.
 */
final class HelmProcesses {
  private static final int MAX_IDLE = 4;
  private static final Set<HelmProcess> RUNNING = ConcurrentHashMap.newKeySet();
  private static final BlockingDeque<HelmProcess> IDLE = new LinkedBlockingDeque<>(MAX_IDLE);

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(HelmProcess::stop)));
  }

  private HelmProcesses() {}

  static String template(HelmProtocol.TemplateRequest request, RenderLimits limits)
      throws InputException {
    HelmProcess process = take();
    try {
      return process.template(request, limits);
    } finally {
      if (!process.isAlive() || !IDLE.offerFirst(process)) {
        discard(process);
      }
    }
  }

  private static HelmProcess take() throws InputException {
    for (HelmProcess idle = IDLE.pollFirst(); idle != null; idle = IDLE.pollFirst()) {
      if (idle.isAlive()) {
        return idle;
      }
      discard(idle);
    }
    try {
      HelmProcess started = new HelmProcess();
      RUNNING.add(started);
      return started;
    } catch (IOException e) {
      throw new InputException(
          "the embedded Helm does not start (" + e.getMessage() + "); use --helm PATH");
    }
  }

  private static void discard(HelmProcess process) {
    process.stop();
    RUNNING.remove(process);
  }
}
