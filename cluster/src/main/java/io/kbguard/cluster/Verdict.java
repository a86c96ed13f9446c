package io.kbguard.cluster;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The answer to an admission request.
 *
 * @param denial the reason, if the request is refused
 * @param patch the operations of a JSON Patch for the object
 * @param retry whether a denial is sent as 429, which tells the client to try again by itself
 * @param tags what metrics and the log say of the decision, such as {@code rule} or {@code engine}.
 *     A value comes from a fixed vocabulary, and several are joined by commas
 */
public record Verdict(
    Optional<String> denial,
    List<String> warnings,
    List<JsonNode> patch,
    boolean retry,
    Map<String, String> tags) {
  public Verdict(Optional<String> denial, List<String> warnings, List<JsonNode> patch) {
    this(denial, warnings, patch, false, Map.of());
  }

  public Verdict(Optional<String> denial, List<String> warnings) {
    this(denial, warnings, List.of());
  }

  public static final Verdict ALLOWED = allow(List.of());

  public static Verdict allow(List<String> warnings) {
    return new Verdict(Optional.empty(), warnings);
  }
}
