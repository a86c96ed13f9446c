package io.kbguard.cluster.guard;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Events;
import io.kbguard.ensemble.safety.DenialReason;
import java.time.Duration;
import tools.jackson.databind.JsonNode;

/**
 * Leaves an Event on a pod whose eviction is refused, since an autoscaler or an upgrade tool shows
 * the denial to nobody. A drain asks every few seconds, so there is one Event for each reason.
 */
final class RefusedEvictions {
  /** For so long, a replica does not even ask the API server whether the Event is still there. */
  private static final Duration QUIET = Duration.ofMinutes(5);

  private static final int MOST_REMEMBERED = 10_000;

  private final Events events;
  private final Cache<String, Boolean> recent =
      CacheBuilder.newBuilder().expireAfterWrite(QUIET).maximumSize(MOST_REMEMBERED).build();

  RefusedEvictions(Events events) {
    this.events = events;
  }

  void record(JsonNode pod, DenialReason reason, String denial) {
    if (recent.asMap().putIfAbsent(Api.uidOf(pod) + "/" + reason.id(), true) == null) {
      events.warn(pod, "EvictionRefused", reason.id(), denial);
    }
  }
}
