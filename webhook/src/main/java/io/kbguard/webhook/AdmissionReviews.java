package io.kbguard.webhook;

import com.google.common.io.ByteStreams;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.io.InputStream;
import java.util.Optional;
import java.util.Set;
import org.springframework.http.HttpStatus;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads the request of an AdmissionReview, and writes the one that carries its response. */
final class AdmissionReviews {
  static final int MAX_DEPTH = 500;

  /** As a tree, a body of tiny values takes a hundred times its size. */
  static final int MAX_TOKENS = 500_000;

  private static final int MAX_HEAD_BYTES = 32 << 10;
  private static final String API_VERSION = "admission.k8s.io/v1";
  private static final Set<String> OPERATIONS = Set.of("CREATE", "UPDATE", "DELETE", "CONNECT");
  private static final Set<String> WRITES = Set.of("CREATE", "UPDATE");

  private static final JsonMapper JSON =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(MAX_DEPTH)
                      .maxTokenCount(MAX_TOKENS)
                      .build())
              .build());

  private AdmissionReviews() {}

  /** Reads a whole body, or throws a {@link NotReviewedException} that names its fault. */
  static AdmissionRequest read(InputStream body) {
    JsonNode review;
    try {
      review = JSON.readTree(body);
    } catch (StreamConstraintsException e) {
      throw malformed(
          "the body is nested too deeply (over %s levels), or has too many tokens (over %s) or too long a name or number"
              .formatted(MAX_DEPTH, MAX_TOKENS));
    } catch (JacksonException e) {
      throw malformed("the body is not valid JSON");
    }
    if (!review.path("apiVersion").asString("").equals(API_VERSION)
        || !review.path("kind").asString("").equals("AdmissionReview")) {
      throw malformed("`apiVersion` must be " + API_VERSION + ", and `kind` AdmissionReview");
    }
    AdmissionRequest request = new AdmissionRequest(review.path("request"));
    if (request.uid().isEmpty()) {
      throw malformed("`request.uid` is missing");
    }
    if (!OPERATIONS.contains(request.operation())) {
      throw malformed("`request.operation` is missing or unknown");
    }
    if (WRITES.contains(request.operation()) && !request.object().path("kind").isString()) {
      throw malformed("`request.object` is missing, or has no kind");
    }
    return request;
  }

  private static NotReviewedException malformed(String problem) {
    return NotReviewedException.unreadable(
        HttpStatus.BAD_REQUEST, "not an AdmissionReview: " + problem);
  }

  /**
   * Reads the fields that the API server writes ahead of a request's objects: who does what, and
   * where. Returns nothing if they are too few to answer it.
   */
  static Optional<AdmissionRequest> readHead(InputStream body) {
    ObjectNode fields = JSON.createObjectNode();
    try (JsonParser parser =
        JSON.reader()
            .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .createParser(ByteStreams.limit(body, MAX_HEAD_BYTES))) {
      if (entersRequest(parser)) {
        for (String name = parser.nextName();
            name != null && !name.equals("object") && !name.equals("oldObject");
            name = parser.nextName()) {
          parser.nextToken();
          fields.set(name, parser.<JsonNode>readValueAsTree());
        }
      }
    } catch (JacksonException cut) {
      // The fields before the cut are whole.
    }
    return Optional.of(new AdmissionRequest(fields))
        .filter(request -> !request.uid().isEmpty() && !request.resource().isEmpty());
  }

  private static boolean entersRequest(JsonParser parser) {
    parser.nextToken();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      JsonToken value = parser.nextToken();
      if (name.equals("request")) {
        return value == JsonToken.START_OBJECT;
      }
      parser.skipChildren();
    }
    return false;
  }

  static JsonNode write(AdmissionRequest request, AdmissionResponse response) {
    ObjectNode review =
        JSON.createObjectNode().put("apiVersion", API_VERSION).put("kind", "AdmissionReview");
    ObjectNode json =
        review
            .putObject("response")
            .put("uid", request.uid())
            .put("allowed", response.denial().isEmpty());
    response
        .denial()
        .ifPresent(
            message ->
                json.putObject("status")
                    .put("code", response.retry() ? 429 : 403)
                    .put("reason", response.retry() ? "TooManyRequests" : "Forbidden")
                    .put("message", message));
    response.warnings().forEach(warning -> json.withArrayProperty("warnings").add(warning));
    response
        .notChecked()
        .ifPresent(why -> json.putObject("auditAnnotations").put("not-checked", why));
    if (!response.patch().isEmpty()) {
      json.put("patchType", "JSONPatch").put("patch", JSON.writeValueAsBytes(response.patch()));
    }
    return review;
  }
}
