package io.kbguard.rules.shell;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Judges conditions from what a shell already knows, without tracing them. */
final class Conditions {
  private static final Pattern COMPARISON = Pattern.compile("(?s)(.*) (==?|!=|-eq|-ne|-gt) (.*)");
  private static final Pattern EXISTENCE = Pattern.compile("(?s)-[defs] .*");
  private static final Pattern FROM_POD_NAME =
      Pattern.compile("[$({` ]*((echo|printf) [$({ ]*)?(HOSTNAME|hostname|\\w*POD_NAME)\\b");
  private static final Pattern FIRST_POD = Pattern.compile("(.*-)?0");

  private final Shell shell;

  Conditions(Shell shell) {
    this.shell = shell;
  }

  /** Returns the chance that a statement succeeds. */
  Chance of(Syntax condition) {
    List<Syntax> parts = condition.parts();
    if (parts.isEmpty()) {
      return Chance.OPEN;
    }
    if (condition.joins("&&") || condition.joins("||")) {
      return parts.stream()
          .filter(part -> !part.is("test_operator"))
          .map(this::of)
          .reduce(condition.joins("&&") ? Chance::and : Chance::or)
          .orElse(Chance.OPEN);
    }
    if (condition.joins("!")) {
      return of(parts.get(0)).negated();
    }
    String text = text(condition);
    return switch (condition.type()) {
      case "test_command", "redirected_statement" -> of(parts.get(0));
      case "unary_expression", "binary_expression" -> test(text, shell.isSureOf(condition));
      default -> {
        if (text.startsWith("test ")) {
          boolean negated = text.startsWith("test ! ");
          Chance chance = test(text.replaceFirst("test (! )?", ""), shell.isSureOf(condition));
          yield negated ? chance.negated() : chance;
        }
        yield text.contains(Sandbox.OWN_POD) ? Chance.UNLIKELY : Chance.OPEN;
      }
    };
  }

  /** Returns the chance that the value of a {@code case} matches patterns such as {@code a|b}. */
  static Chance ofMatch(String value, String patterns, boolean sure) {
    return Arrays.stream(patterns.split("\\|"))
        .map(glob -> glob.equals("*") ? Chance.ALWAYS : test(value + " == " + glob, sure))
        .reduce(Chance.NEVER, Chance::or);
  }

  private static Chance test(String test, boolean sure) {
    if (EXISTENCE.matcher(test).matches()) {
      return Chance.UNLIKELY;
    }
    Matcher sides = COMPARISON.matcher(test);
    if (!sides.matches()) {
      return Chance.OPEN;
    }
    String left = sides.group(1);
    String right = sides.group(3);
    boolean equality = sides.group(2).matches("==?|-eq");
    if (FROM_POD_NAME.matcher(left).lookingAt() && FIRST_POD.matcher(right).matches()) {
      return Chance.of(!equality);
    }
    boolean constant = sure && (left + right).matches("[\\w./-]*") && sides.group(2).contains("=");
    return constant ? Chance.of(left.equals(right) == equality) : Chance.OPEN;
  }

  String text(Syntax word) {
    return new Words(shell.variables, this::captured).expand(word);
  }

  private String captured(Syntax substitution) {
    return substitution.parts().stream()
        .map(this::text)
        .collect(Collectors.joining("; ", "$(", ")"));
  }
}
