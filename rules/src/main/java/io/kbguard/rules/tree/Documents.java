package io.kbguard.rules.tree;

import java.util.List;

/** Reads YAML or JSON text into trees, with the meaning that Helm and kubectl give it. */
public final class Documents {
  static final int MAX_DEPTH = 200;

  private Documents() {}

  /** Returns every document in the text that is not empty. */
  public static List<Node> read(String text) throws SyntaxException {
    String body = text.startsWith("\uFEFF") ? text.substring(1) : text;
    if (!looksLikeJson(body)) {
      return YamlReader.read(body);
    }
    try {
      return JsonTrees.read(body);
    } catch (SyntaxException notJson) {
      try {
        return YamlReader.read(body);
      } catch (SyntaxException notYamlEither) {
        throw notJson;
      }
    }
  }

  private static boolean looksLikeJson(String text) {
    int first = text.chars().filter(c -> !Character.isWhitespace(c)).findFirst().orElse(' ');
    return first == '{' || first == '[';
  }
}
