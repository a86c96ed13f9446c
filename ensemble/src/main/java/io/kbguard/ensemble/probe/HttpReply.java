package io.kbguard.ensemble.probe;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * The reply to an HTTP GET, whatever its status.
 *
 * @param headers by their names in small letters
 */
public record HttpReply(int status, Map<String, String> headers, String body) {
  public Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name.toLowerCase(Locale.ROOT)));
  }

  /** Returns the body of a success. */
  public String text() throws UnusableReplyException {
    if (status == 401 || status == 403) {
      throw new UnusableReplyException("its HTTP port wants a login (status " + status + ")");
    }
    if (status != 200) {
      throw new UnusableReplyException("HTTP status " + status + ": not this engine's port");
    }
    return body;
  }

  public JsonNode json() throws UnusableReplyException {
    return ReplyJson.parse(text());
  }
}
