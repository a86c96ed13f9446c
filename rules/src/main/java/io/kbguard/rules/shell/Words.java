package io.kbguard.rules.shell;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Expands shell words as far as constants allow, and keeps the origin of the rest visible. */
final class Words {
  private static final int LONGEST = 2_000;
  private static final Set<String> DEFAULTING = Set.of(":-", "-", ":=", "=");

  /** Hears of each variable that is read while it has no value. */
  interface Listener {
    void unset(String name, Read.Use use, Syntax at);
  }

  private final Listener listener;
  private final Map<String, String> variables;
  private final Function<Syntax, String> capture;

  /** {@code capture} traces a command substitution, and returns what stands for its output. */
  Words(Map<String, String> variables, Function<Syntax, String> capture, Listener listener) {
    this.listener = listener;
    this.variables = variables;
    this.capture = capture;
  }

  /** Cuts a value short, since a few assignments could otherwise double it without end. */
  static String bounded(String value) {
    return bounded(value, LONGEST);
  }

  /** Keeps both ends: a pipeline's source is at its start, and its verdict at its end. */
  static String bounded(String value, int length) {
    return value.length() <= length
        ? value
        : value.substring(0, length / 2) + " " + value.substring(value.length() - length / 2 + 1);
  }

  String expand(Syntax word) {
    return switch (word.type()) {
      case "raw_string" -> word.text().substring(1, Math.max(1, word.text().length() - 1));
      case "simple_expansion" -> {
        String name = word.text().strip().substring(1);
        note(name, "", word);
        yield blanksBefore(word) + valueOf(name);
      }
      case "expansion" -> blanksBefore(word) + expansion(word);
      case "command_substitution", "process_substitution" ->
          blanksBefore(word) + capture.apply(word);
      case "\"" -> word.text().substring(0, Math.max(0, word.text().length() - 1));
      default -> joined(word);
    };
  }

  /** In quotes, the grammar counts the blanks between two expansions to the second. */
  private static String blanksBefore(Syntax word) {
    return word.text().substring(0, word.text().length() - word.text().stripLeading().length());
  }

  /** Expands the children, and keeps the text between them. */
  private String joined(Syntax word) {
    StringBuilder text = new StringBuilder();
    int from = word.start();
    for (Syntax child : word.children()) {
      text.append(word.source(), from, Math.max(from, child.start())).append(expand(child));
      if (text.length() > 4 * LONGEST) {
        text.delete(LONGEST, text.length() - LONGEST);
      }
      from = Math.max(from, child.end());
    }
    return text.append(word.source(), from, Math.max(from, word.end())).toString();
  }

  private String expansion(Syntax word) {
    List<Syntax> parts = word.parts();
    if (parts.isEmpty()) {
      return word.text();
    }
    String name = parts.get(0).text().replaceFirst("\\[.*", "");
    String operator = word.child("operator").map(Syntax::type).orElse("");
    note(name, operator, word);
    boolean unset =
        !variables.containsKey(name) || (operator.startsWith(":") && valueOf(name).isEmpty());
    if (DEFAULTING.contains(operator) && parts.size() > 1 && unset) {
      String fallback = expand(parts.get(1));
      return fallback.isEmpty() ? valueOf(name) : fallback;
    }
    if (operator.isEmpty() || DEFAULTING.contains(operator) || operator.endsWith("?")) {
      return valueOf(name);
    }
    String value = valueOf(name);
    if (word.text().endsWith("%/*}") && value.matches("/[^$]*/[^$/]*")) {
      return value.substring(0, value.lastIndexOf('/'));
    }
    return "$(" + value + ")";
  }

  private void note(String name, String operator, Syntax at) {
    if (!variables.containsKey(name)) {
      boolean optional = DEFAULTING.contains(operator) || operator.endsWith("+");
      Read.Use use = optional ? Read.Use.OPTIONAL : Read.Use.PLAIN;
      listener.unset(name, operator.endsWith("?") ? Read.Use.REQUIRED : use, at);
    }
  }

  private String valueOf(String name) {
    return variables.getOrDefault(name, "${" + name + "}");
  }
}
