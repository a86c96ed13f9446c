package io.kbguard.cluster;

import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The answer to an admission request.
 *
 * @param denial the reason, if the request is refused
 * @param patch the operations of a JSON Patch for the object
 */
public record Verdict(Optional<String> denial, List<String> warnings, List<JsonNode> patch) {
  public Verdict(Optional<String> denial, List<String> warnings) {
    this(denial, warnings, List.of());
  }

  public static final Verdict ALLOWED = allow(List.of());

  public static Verdict allow(List<String> warnings) {
    return new Verdict(Optional.empty(), warnings);
  }
}
