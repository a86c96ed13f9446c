package io.kbguard.webhook;

import io.kbguard.cluster.Request;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The fields that the API server writes ahead of a review's objects: who does what, and where. */
final class ReviewHead {
  static final int MAX_BYTES = 32 << 10;

  private static final JsonMapper READER =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();

  private ReviewHead() {}

  /** Returns the request without its objects, if the start of a body tells enough to answer it. */
  static Optional<Request> of(byte[] body, int length) {
    ObjectNode fields = READER.createObjectNode();
    try (JsonParser parser = READER.createParser(body, 0, Math.min(length, MAX_BYTES))) {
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
    return Optional.of(new Request(fields))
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
}
