package io.kbguard.cluster.audit;

import io.kbguard.cluster.kubeblocks.JsonFields;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Tells what is still under way from what has taken too long, by the times on the objects. */
record GracePeriod(Instant now, Duration length) {
  private static final int COPYING = 12;

  /** Reads a time, and takes one that is absent or damaged for long ago. */
  static Instant time(JsonNode text) {
    return JsonFields.time(text).orElse(Instant.EPOCH);
  }

  static Instant latest(Stream<Instant> times) {
    return times.max(Comparator.naturalOrder()).orElse(Instant.EPOCH);
  }

  boolean isRecent(Instant time) {
    return !length.isZero() && now.isBefore(time.plus(length));
  }

  /** Returns the longer time for work whose length depends on the amount of data. */
  GracePeriod forCopying() {
    return new GracePeriod(now, length.multipliedBy(COPYING));
  }

  GracePeriod atMost(Duration limit) {
    return length.compareTo(limit) > 0 ? new GracePeriod(now, limit) : this;
  }
}
