package io.kbguard.linter.load;

import io.kbguard.linter.chart.Chart;

/**
 * How much of its charts a run keeps in memory. Those that come after it is spent are read and
 * rendered again when they are checked, so that memory does not grow with their number.
 */
public final class ChartBudget {
  /** For charts that cannot be read again, or whose objects are all needed at once. */
  public static final ChartBudget UNLIMITED = new ChartBudget(Long.MAX_VALUE);

  // All of upstream's charts fit. What is derived from a chart takes about ten times its size.
  private static final long BYTES = 20 << 20;

  private long left;

  public ChartBudget(long bytes) {
    left = bytes;
  }

  public static ChartBudget usual() {
    return new ChartBudget(BYTES);
  }

  /** Whether there is room for one more chart. The first always fits. */
  synchronized boolean admits(Chart chart) {
    boolean room = left > 0;
    left -= room ? chart.size() : 0;
    return room;
  }
}
