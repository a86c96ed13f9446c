package io.kbguard.cli.check;

import com.google.common.collect.Comparators;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * The time for each probe of {@code check -A}. One that begins late gets less, so that the command
 * ends within two probe timeouts. If that would leave it less than half, it gets the whole, since a
 * late answer is better than a wrong one.
 */
record SurveyProbeTime(Duration timeout) implements Supplier<Duration> {
  @Override
  public Duration get() {
    return after(Duration.ofMillis(ManagementFactory.getRuntimeMXBean().getUptime()));
  }

  Duration after(Duration elapsed) {
    Duration forTheReport = timeout.dividedBy(8);
    Duration left = timeout.multipliedBy(2).minus(forTheReport).minus(elapsed);
    return left.compareTo(timeout.dividedBy(2)) < 0 ? timeout : Comparators.min(timeout, left);
  }
}
