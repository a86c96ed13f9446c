package io.kbguard.linter.source;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The shape of one line of YAML, which may hold template actions.
 *
 * @param indent the column of the key or, without one, of the item's value
 * @param key empty for an item that is a scalar
 */
record YamlLine(int indent, boolean startsItem, String key, String value, int valueColumn) {
  private static final Pattern SHAPE =
      Pattern.compile(
          "(\\s*+(?:\\{\\{-?\\s*(?:if|else|range|with|end)\\b[^}]*+}}\\s*+)*+)((?:-\\s++)*+)(?:[\"']?([\\w./-]++)[\"']?\\s*+:(?:\\s++|$))?(.*)");
  private static final Pattern ACTION = Pattern.compile("\\{\\{.*?}}");

  /** Returns the shape of a line that has a key or starts an item. */
  static Optional<YamlLine> parse(String line) {
    Matcher shape = SHAPE.matcher(line);
    if (!shape.matches() || (shape.group(2).isEmpty() && shape.group(3) == null)) {
      return Optional.empty();
    }
    String value = shape.group(4).replaceFirst("(^|\\s+)#[^}]*$", "").strip();
    return Optional.of(
        new YamlLine(
            shape.end(2),
            !shape.group(2).isEmpty(),
            Objects.requireNonNullElse(shape.group(3), ""),
            value,
            shape.start(4)));
  }

  /**
   * Says how well this template line explains a rendered line with the same key; 0 is not at all.
   */
  int explains(YamlLine rendered) {
    String actual = unquoted(rendered.value);
    String own = unquoted(value);
    int bonus = (indent == rendered.indent ? 1 : 0) + (startsItem == rendered.startsItem ? 1 : 0);
    if (own.equals(actual)) {
      return 4 + bonus;
    }
    if (!own.contains("{{")) {
      return 0;
    }
    int from = 0;
    for (String literal : ACTION.split(own)) {
      from = actual.indexOf(unquoted(literal.strip()), from);
      if (from < 0) {
        // A value with a condition in it renders only some of its literal text.
        return own.contains("if ") ? 1 : 0;
      }
    }
    return 2 + bonus;
  }

  private static String unquoted(String text) {
    return text.replace("\"", "").replace("'", "");
  }
}
