package io.kbguard.rules.tree;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Reads YAML or JSON text into trees, with the meaning that Helm and kubectl give it. */
public final class Documents {
  private static final int MAX_CHARS = 64 << 20;
  private static final Pattern JSON_START = Pattern.compile("\\s*+[\\[{]");

  private Documents() {}

  /** Returns every document in the text that is not empty. */
  public static List<Node> read(String text) throws SyntaxException {
    return read(text, UnaryOperator.identity());
  }

  /** Returns every document that is not empty, after a change to each of YAML's quoted strings. */
  public static List<Node> read(String text, UnaryOperator<String> strings) throws SyntaxException {
    if (text.length() > MAX_CHARS) {
      throw new SyntaxException(0, "the text is longer than " + (MAX_CHARS >> 20) + " MiB");
    }
    String body = text.startsWith("\uFEFF") ? text.substring(1) : text;
    if (!looksLikeJson(body)) {
      return YamlReader.read(body, strings);
    }
    try {
      return JsonTrees.read(body);
    } catch (SyntaxException notJson) {
      // YAML in flow style starts with a bracket too.
      try {
        return YamlReader.read(body, strings);
      } catch (SyntaxException notYamlEither) {
        throw notJson;
      }
    }
  }

  private static boolean looksLikeJson(String text) {
    return JSON_START.matcher(text).lookingAt();
  }
}
