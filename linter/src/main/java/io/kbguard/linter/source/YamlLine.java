package io.kbguard.linter.source;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The shape of one line of YAML, which may hold template actions. */
public final class YamlLine {
  private static final Pattern CONTROL =
      Pattern.compile("(?:\\{\\{-?\\s*+(?:if|else|range|with|end)\\b[^}]*+}}\\s*+)*+");
  private static final Pattern ACTION = Pattern.compile("\\{\\{.*?}}");

  /** What a line says: its key, and its value without quotes. */
  record Content(String key, String value) {}

  private final int indent;
  private final boolean startsItem;
  private final String key;
  private final String value;
  private final int valueColumn;
  private final String unquoted;
  private final boolean templated;
  private @Nullable List<String> literals;

  private YamlLine(int indent, boolean startsItem, String key, String value, int valueColumn) {
    this.indent = indent;
    this.startsItem = startsItem;
    this.key = key;
    this.value = value;
    this.valueColumn = valueColumn;
    this.unquoted = value.replace("\"", "").replace("'", "");
    this.templated = unquoted.contains("{{");
  }

  /** Returns the shape of a line that has a key or starts an item. */
  public static Optional<YamlLine> parse(String line) {
    int start = afterBlanks(line, 0);
    if (line.startsWith("{{", start)) {
      Matcher control = CONTROL.matcher(line).region(start, line.length());
      start = control.lookingAt() ? control.end() : start;
    }
    int indent = start;
    while (line.startsWith("-", indent) && afterBlanks(line, indent + 1) > indent + 1) {
      indent = afterBlanks(line, indent + 1);
    }
    int keyStart = afterQuote(line, indent);
    int keyEnd = keyStart;
    while (keyEnd < line.length() && isInKey(line.charAt(keyEnd))) {
      keyEnd++;
    }
    int colon = afterBlanks(line, afterQuote(line, keyEnd));
    int rest = afterBlanks(line, colon + 1);
    boolean keyed =
        keyEnd > keyStart
            && line.startsWith(":", colon)
            && (rest > colon + 1 || rest == line.length());
    if (!keyed && indent == start) {
      return Optional.empty();
    }
    int valueColumn = keyed ? rest : indent;
    return Optional.of(
        new YamlLine(
            indent,
            indent > start,
            keyed ? line.substring(keyStart, keyEnd) : "",
            withoutComment(line.substring(valueColumn)),
            valueColumn));
  }

  private static int afterBlanks(String line, int from) {
    int at = from;
    while (at < line.length() && line.charAt(at) <= ' ') {
      at++;
    }
    return at;
  }

  private static int afterQuote(String line, int at) {
    return line.startsWith("\"", at) || line.startsWith("'", at) ? at + 1 : at;
  }

  private static boolean isInKey(char c) {
    return c < 128 && (Character.isLetterOrDigit(c) || "_./-".indexOf(c) >= 0);
  }

  /** A mark before the end of an action starts no comment. */
  private static String withoutComment(String value) {
    for (int at = value.indexOf('#', value.lastIndexOf('}') + 1);
        at >= 0;
        at = value.indexOf('#', at + 1)) {
      if (at == 0 || value.charAt(at - 1) <= ' ') {
        return value.substring(0, at).strip();
      }
    }
    return value.strip();
  }

  /** Returns the column of the key or, without one, of the item's value. */
  public int indent() {
    return indent;
  }

  /** Returns the key, or nothing for an item that is a scalar. */
  public String key() {
    return key;
  }

  public String value() {
    return value;
  }

  Content content() {
    return new Content(key, unquoted);
  }

  boolean isTemplated() {
    return templated;
  }

  public int valueColumn() {
    return valueColumn;
  }

  /**
   * Says how well this template line explains a rendered line with the same key; 0 is not at all.
   */
  int explains(YamlLine rendered) {
    int bonus = (indent == rendered.indent ? 1 : 0) + (startsItem == rendered.startsItem ? 1 : 0);
    if (unquoted.equals(rendered.unquoted)) {
      return 4 + bonus;
    }
    if (!templated) {
      return 0;
    }
    if (literals == null) {
      literals = ACTION.splitAsStream(unquoted).map(String::strip).toList();
    }
    int from = 0;
    for (String literal : literals) {
      from = rendered.unquoted.indexOf(literal, from);
      if (from < 0) {
        // A value with a condition in it renders only some of its literal text.
        return unquoted.contains("if ") ? 1 : 0;
      }
    }
    return 2 + bonus;
  }
}
