package io.kbguard.rules.shell;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges conditions from what a shell already knows, without tracing them. */
final class Conditions {
  private static final Pattern COMPARISON = Pattern.compile("(?s)(.*) (==?|!=|-eq|-ne|-gt) (.*)");
  private static final Pattern EXISTENCE = Pattern.compile("(?s)-[defs] .*");
  private static final Pattern FROM_POD_NAME =
      Pattern.compile("[$({` ]*((echo|printf) [$({ ]*)?(HOSTNAME|hostname|\\w*POD_NAME)\\b");
  private static final Pattern FIRST_POD = Pattern.compile("(.*-)?0");

  // ShellSpec's way to end a script early when it is sourced.
  private static final Pattern UNLESS_SET = Pattern.compile("\\$\\{(\\w++):\\+false} :");
  private static final Pattern EMPTY =
      Pattern.compile(
          "(?:test )?(?:(-z|is_?empty)|-n) \\$\\{(\\w++)}|\\$\\{(\\w++)} (?:(==?)|!=) ?");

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
    Matcher unlessSet = UNLESS_SET.matcher(condition.text());
    if (unlessSet.matches()) {
      return Chance.of(!shell.variables.containsKey(unlessSet.group(1)));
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

  /** Returns the variables of which each, by being empty, gives a condition this result. */
  Stream<String> decidedByEmpty(Syntax condition, boolean result) {
    List<Syntax> parts = condition.parts();
    if (condition.joins("&&") || condition.joins("||")) {
      return condition.joins("||") == result
          ? parts.stream().flatMap(part -> decidedByEmpty(part, result))
          : Stream.empty();
    }
    if (!parts.isEmpty() && (condition.joins("!") || condition.is("test_command"))) {
      return decidedByEmpty(parts.get(0), result != condition.joins("!"));
    }
    Matcher test = EMPTY.matcher(text(condition));
    return test.matches() && result == (test.group(1) != null || test.group(4) != null)
        ? Stream.of(Objects.requireNonNullElse(test.group(2), test.group(3)))
        : Stream.empty();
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
      return equality ? Chance.FIRST_POD : Chance.LATER_PODS;
    }
    boolean constant =
        sure && (left + right).matches("[\\w./,:-]*") && sides.group(2).contains("=");
    return constant ? Chance.of(left.equals(right) == equality) : Chance.OPEN;
  }

  String text(Syntax word) {
    return new Words(shell.variables, this::captured, (name, use, at) -> {}).expand(word);
  }

  private String captured(Syntax substitution) {
    return substitution.parts().stream()
        .map(this::text)
        .collect(Collectors.joining("; ", "$(", ")"));
  }
}
