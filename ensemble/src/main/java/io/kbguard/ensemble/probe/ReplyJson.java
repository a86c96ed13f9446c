package io.kbguard.ensemble.probe;

import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Parses an engine's JSON. A tree takes many times the memory of its text, so it has a limit. */
public final class ReplyJson {
  /** A NameNode's list takes about 50 for each DataNode. */
  static final int MOST_TOKENS = 500_000;

  private static final JsonMapper MAPPER =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxTokenCount(MOST_TOKENS).build())
              .build());

  private ReplyJson() {}

  /** Throws a {@link JacksonException} if the text is not JSON. */
  public static JsonNode parse(String text) throws UnusableReplyException {
    try {
      return MAPPER.readTree(text);
    } catch (StreamConstraintsException e) {
      throw new UnusableReplyException("its JSON is too large, or nested too deeply");
    }
  }
}
