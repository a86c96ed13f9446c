package io.kbguard.rules.shell;

import java.util.regex.Pattern;

/** Rewrites valid shell that tree-sitter's grammar rejects into equally long text that it takes. */
final class Respelling {
  // The operand of a replacement, a trim or a slice. It may hold one level of other expansions.
  private static final Pattern OPERAND =
      Pattern.compile(
          "(\\$\\{[\\w@*]++)[/#%:](?<!:(?=[-=+?]))[^{}\n]*+(?:\\{[^{}\n]*+}[^{}\n]*+){0,9}(?=})");
  private static final Pattern ESCAPE = Pattern.compile("\\\\[<>]");
  private static final Pattern LATE_HERE_STRING = Pattern.compile("(>\\S{1,200}+ ++)<<<");

  private Respelling() {}

  static String of(String command) {
    String text =
        OPERAND
            .matcher(command)
            .replaceAll(match -> "$1#" + "x".repeat(match.end() - match.end(1) - 1));
    text = ESCAPE.matcher(text).replaceAll("!=");
    return LATE_HERE_STRING.matcher(text).replaceAll("$1  <");
  }
}
