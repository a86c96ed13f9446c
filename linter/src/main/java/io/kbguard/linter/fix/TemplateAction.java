package io.kbguard.linter.fix;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A text that is one action of a Go template, and nothing else.
 *
 * @param keyword {@code if}, {@code else}, {@code end} and the like, or empty if it prints a value
 * @param pipeline what follows the keyword
 */
record TemplateAction(String keyword, String pipeline) {
  private static final Pattern KEYWORD =
      Pattern.compile("(?:(if|with|range|else|end|define|block)\\b)?\\s*(.*)");
  private static final Pattern INDENT = Pattern.compile("\\bn?indent (\\d{1,4})\\b");

  static Optional<TemplateAction> parse(String text) {
    String action = text.strip();
    if (action.lastIndexOf("{{") != 0 || action.indexOf("}}") != action.length() - 2) {
      return Optional.empty();
    }
    String inner = action.substring(2, action.length() - 2).replaceAll("^-\\s|\\s-$", "").strip();
    Matcher parts = KEYWORD.matcher(inner);
    return parts.matches()
        ? Optional.of(
            new TemplateAction(Objects.requireNonNullElse(parts.group(1), ""), parts.group(2)))
        : Optional.empty();
  }

  /** Returns the column at which a line's output starts, if the line shows that. */
  static Optional<Integer> indentOfOutput(String line) {
    if (!SourceLines.isAction(line)) {
      return Optional.of(SourceLines.indentOf(line));
    }
    return INDENT.matcher(line).results().findFirst().map(call -> Integer.parseInt(call.group(1)));
  }

  boolean opensBlock() {
    return keyword.matches("if|with|range");
  }

  boolean isComment() {
    return pipeline.startsWith("/*");
  }

  /** Returns the pipeline without the variables that it declares. */
  String value() {
    return pipeline.replaceFirst("^\\$\\w*(?:\\s*,\\s*\\$\\w*)?\\s*:=\\s*", "");
  }
}
