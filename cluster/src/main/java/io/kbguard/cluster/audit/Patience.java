package io.kbguard.cluster.audit;

import io.kbguard.cluster.guard.Kinds;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Tells what is still under way from what has taken too long, by the times on the objects. */
record Patience(Instant now, Duration grace) {
  private static final int COPYING = 12;

  /** Reads a time, and takes one that is absent or damaged for long ago. */
  static Instant time(JsonNode text) {
    return Kinds.time(text).orElse(Instant.EPOCH);
  }

  static Instant latest(Stream<Instant> times) {
    return times.max(Comparator.naturalOrder()).orElse(Instant.EPOCH);
  }

  boolean isRecent(Instant time) {
    return !grace.isZero() && now.isBefore(time.plus(grace));
  }

  /** Returns the patience for work whose length depends on the amount of data. */
  Patience forCopying() {
    return new Patience(now, grace.multipliedBy(COPYING));
  }

  Patience atMost(Duration limit) {
    return grace.compareTo(limit) > 0 ? new Patience(now, limit) : this;
  }
}
