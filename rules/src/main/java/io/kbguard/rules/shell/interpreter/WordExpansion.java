package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.VariableRead;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Expands shell words as far as constants allow, and keeps the origin of the rest visible. */
public abstract class WordExpansion {
  private static final Pattern SPREAD = Pattern.compile("\"?\\$\\{?[@*]}?\"?");
  private static final int LONGEST = 2_000;
  private static final Set<String> DEFAULTING = Set.of(":-", "-", ":=", "=");
  private static final Pattern KNOWN_PATH = Pattern.compile("/[^$]*/[^$/]*");

  private final Map<String, String> variables;

  WordExpansion(Map<String, String> variables) {
    this.variables = variables;
  }

  /** Returns what stands for the output of a command substitution. */
  abstract String capture(SyntaxNode substitution);

  /** Hears of each variable that is read while it has no value. */
  abstract void unset(String name, VariableRead.WhenUnset use, SyntaxNode at);

  /** Cuts a value short, since a few assignments could otherwise double it without end. */
  public static String bounded(String value) {
    return bounded(value, LONGEST);
  }

  /** Keeps both ends: a pipeline's source is at its start, and its verdict at its end. */
  public static String bounded(String value, int length) {
    return value.length() <= length
        ? value
        : String.join(
            " ", value.substring(0, length / 2), value.substring(value.length() - length / 2 + 1));
  }

  String expand(SyntaxNode word) {
    return switch (word.type()) {
      case SINGLE_QUOTED, DOUBLE_QUOTED -> joined(word, word.start() + 1, word.end() - 1);
      case VARIABLE -> lookUp(word.variable(), "", word);
      case EXPANSION -> expansion(word);
      case CAPTURE, PROCESS -> capture(word);
      case HERE_DOCUMENT -> word.text();
      default -> word.parts().isEmpty() ? word.text() : joined(word, word.start(), word.end());
    };
  }

  /** Expands the parts, and keeps the text between them. */
  private String joined(SyntaxNode word, int start, int end) {
    List<SyntaxNode> parts = word.parts();
    if (parts.isEmpty()) {
      return word.source().substring(start, end);
    }
    if (parts.get(0).start() == start && parts.get(0).end() == end) {
      return expand(parts.get(0));
    }
    StringJoiner text = new StringJoiner("");
    int from = start;
    for (int i = 0; i < parts.size(); i++) {
      SyntaxNode part = parts.get(i);
      if (part.start() > from) {
        text.add(word.source().substring(from, part.start()));
      }
      text.add(expand(part));
      if (text.length() > 4 * LONGEST) {
        String all = text.toString();
        text =
            new StringJoiner("")
                .add(all.substring(0, LONGEST))
                .add(all.substring(all.length() - LONGEST));
      }
      from = Math.max(from, part.end());
    }
    return text.add(word.source().substring(from, Math.max(from, end))).toString();
  }

  private String expansion(SyntaxNode word) {
    String name = word.part(0).variable();
    if (name.isEmpty()) {
      return word.text();
    }
    String operator = word.parts().size() > 1 ? word.part(1).text() : "";
    String value = lookUp(name, operator, word);
    if (word.parts().size() == 1 || operator.endsWith("?")) {
      return value;
    }
    if (DEFAULTING.contains(operator)) {
      boolean unset = !variables.containsKey(name) || (operator.startsWith(":") && value.isEmpty());
      String fallback = unset ? expand(word.last()) : "";
      return fallback.isEmpty() ? value : fallback;
    }
    if (word.source().startsWith("%/*}", word.end() - 4) && KNOWN_PATH.matcher(value).matches()) {
      return value.substring(0, value.lastIndexOf('/'));
    }
    return "$(" + value + ")";
  }

  private String lookUp(String name, String operator, SyntaxNode at) {
    String value = variables.get(name);
    if (value != null) {
      return value;
    }
    boolean optional = DEFAULTING.contains(operator) || operator.endsWith("+");
    VariableRead.WhenUnset use =
        optional ? VariableRead.WhenUnset.OPTIONAL : VariableRead.WhenUnset.PLAIN;
    unset(name, operator.endsWith("?") ? VariableRead.WhenUnset.REQUIRED : use, at);
    return "${" + name + "}";
  }

  /** Whether this is the one word that stands for all arguments. */
  static boolean isSpread(SyntaxNode word) {
    return word.end() - word.start() <= "'${@}'".length()
        && !word.names().isEmpty()
        && SPREAD.matcher(word.text()).matches();
  }
}
