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
 * @param notChecked why the request could not be judged, for the API server's audit log
 */
public record Verdict(
    Optional<String> denial,
    List<String> warnings,
    List<JsonNode> patch,
    boolean retry,
    Map<String, String> tags,
    Optional<String> notChecked) {
  /** The {@link #outcome} of a request that could not be judged. */
  public static final String UNCHECKED = "unchecked";

  public Verdict(
      Optional<String> denial,
      List<String> warnings,
      List<JsonNode> patch,
      boolean retry,
      Map<String, String> tags) {
    this(denial, warnings, patch, retry, tags, Optional.empty());
  }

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

  /** Returns the same, marked as given without a review. */
  public Verdict notChecked(String why) {
    return new Verdict(denial, warnings, patch, retry, tags, Optional.of(why));
  }

  /** Returns the same for a cause that will pass, such as {@code overloaded}. */
  public Verdict retryable(String reason) {
    return new Verdict(denial, warnings, patch, true, Map.of("reason", reason), notChecked);
  }

  /** Returns the word for the log and the metrics. */
  public String outcome() {
    if (notChecked.isPresent() || "not-checked".equals(tags.get("reason"))) {
      return UNCHECKED;
    }
    if (denial.isPresent()) {
      return retry ? "retry" : "denied";
    }
    if (!patch.isEmpty()) {
      return "patched";
    }
    return warnings.isEmpty() ? "allowed" : "warned";
  }
}
