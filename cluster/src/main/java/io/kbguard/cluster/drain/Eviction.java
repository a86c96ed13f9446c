package io.kbguard.cluster.drain;

import io.kbguard.cluster.api.Api;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What a drain will do with one pod.
 *
 * @param component the name of its ensemble; empty if no guard judges the eviction
 * @param obstacle what holds it up
 * @param stranded why it cannot come back while the node is away, if it cannot
 */
public record Eviction(
    JsonNode pod,
    String component,
    Outcome outcome,
    Optional<Obstacle> obstacle,
    Optional<String> stranded,
    List<String> warnings) {

  /** From the worst to the best. */
  public enum Outcome {
    /** No wait lets it pass. */
    NEVER,
    /** It is refused until something has come back or been repaired. */
    WAITS,
    /** It could not be judged. */
    UNKNOWN,
    PASSES,
    /** A drain leaves the pod alone. */
    SKIPPED
  }

  /**
   * A refusal. Neither sentence ends with a full stop.
   *
   * @param reason that of the guard's denial, or {@code disruption-budget}
   * @param pods those that must be back first
   */
  public record Obstacle(String reason, String message, String help, List<String> pods) {}

  static Eviction passing(JsonNode pod, Optional<String> stranded) {
    return new Eviction(pod, "", Outcome.PASSES, Optional.empty(), stranded, List.of());
  }

  Eviction held(Outcome how, Obstacle why) {
    return new Eviction(pod, component, how, Optional.of(why), stranded, warnings);
  }

  Eviction judged(String ensemble, List<String> guardWarnings) {
    return new Eviction(pod, ensemble, outcome, obstacle, stranded, guardWarnings);
  }

  public String namespace() {
    return Api.namespaceOf(pod);
  }

  public String name() {
    return Api.nameOf(pod);
  }
}
