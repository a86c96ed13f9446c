package io.kbguard.cluster.admission;

import io.kbguard.cluster.api.Patches;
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
public record AdmissionResponse(
    Optional<String> denial,
    List<String> warnings,
    List<JsonNode> patch,
    boolean retry,
    Map<String, String> tags,
    Optional<String> notChecked) {
  /** The {@link #outcome} of a request that could not be judged. */
  public static final String UNCHECKED = "unchecked";

  public AdmissionResponse(
      Optional<String> denial,
      List<String> warnings,
      List<JsonNode> patch,
      boolean retry,
      Map<String, String> tags) {
    this(denial, warnings, patch, retry, tags, Optional.empty());
  }

  public AdmissionResponse(Optional<String> denial, List<String> warnings, List<JsonNode> patch) {
    this(denial, warnings, patch, false, Map.of());
  }

  public AdmissionResponse(Optional<String> denial, List<String> warnings) {
    this(denial, warnings, List.of());
  }

  public static final AdmissionResponse ALLOWED = allow(List.of());

  public static AdmissionResponse allow(List<String> warnings) {
    return new AdmissionResponse(Optional.empty(), warnings);
  }

  /** Returns the same, marked as given without a review. */
  public AdmissionResponse notChecked(String why) {
    return new AdmissionResponse(denial, warnings, patch, retry, tags, Optional.of(why));
  }

  /** Returns the same for a cause that will pass, such as {@code overloaded}. */
  public AdmissionResponse retryable(String reason) {
    return new AdmissionResponse(
        denial, warnings, patch, true, Map.of("reason", reason), notChecked);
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

  /** Allows a request, with the patch that turns its object into an edited copy. */
  public static AdmissionResponse patching(JsonNode before, JsonNode after) {
    return new AdmissionResponse(Optional.empty(), List.of(), Patches.diff(before, after));
  }
}
