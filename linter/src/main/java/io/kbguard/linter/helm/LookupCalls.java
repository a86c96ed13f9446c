package io.kbguard.linter.helm;

/**
 * The embedded Helm's {@code lookup} asks a cluster, and {@link HelmProcess} gives it none. So each
 * call is replaced by one that finds nothing, as in {@code helm template}.
 */
final class LookupCalls {
  private static final String LOOKUP = "lookup";
  // It takes the same arguments, and gives an empty mapping.
  private static final String NO_LOOKUP = "omit dict";

  private LookupCalls() {}

  static String replaced(String text) {
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (int at = text.indexOf("{{"); at >= 0; at = text.indexOf("{{", at)) {
      for (at += 2; at < text.length() && !text.startsWith("}}", at); ) {
        int end = endOfToken(text, at);
        if (end - at == LOOKUP.length() && text.startsWith(LOOKUP, at)) {
          result.append(text, copied, at).append(NO_LOOKUP);
          copied = end;
        }
        at = end;
      }
    }
    return result.append(text, copied, text.length()).toString();
  }

  /** A token is a comment, a quoted text, a name with its fields, or any other character. */
  private static int endOfToken(String text, int start) {
    char first = text.charAt(start);
    int at = start + 1;
    if (text.startsWith("/*", start)) {
      int end = text.indexOf("*/", start + 2);
      return end < 0 ? text.length() : end + 2;
    }
    if (first == '"' || first == '\'' || first == '`') {
      while (at < text.length() && text.charAt(at) != first) {
        at += text.charAt(at) == '\\' && first != '`' ? 2 : 1;
      }
      return Math.min(text.length(), at + 1);
    }
    while (isOfName(first) && at < text.length() && isOfName(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private static boolean isOfName(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '.' || c == '$' || c > '~';
  }
}
