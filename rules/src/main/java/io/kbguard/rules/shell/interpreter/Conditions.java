package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.VariableRead;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Judges conditions from what a shell already knows, without tracing them. */
final class Conditions extends WordExpansion {
  private static final List<String> COMPARISONS =
      List.of(" = ", " == ", " != ", " -eq ", " -ne ", " -gt ");
  private static final Pattern FROM_POD_NAME =
      Pattern.compile("[$({` ]*((echo|printf) [$({ ]*)?(HOSTNAME|hostname|\\w*POD_NAME)\\b");
  private static final Pattern CONSTANT = Pattern.compile("[\\w./,:-]*+");
  // ShellSpec's way to end a script early when it is sourced.
  private static final Pattern UNLESS_SET = Pattern.compile("\\$\\{(\\w++):\\+false} :");
  private static final Pattern EMPTY =
      Pattern.compile(
          "(?:test )?(?:(-z|is_?empty)|-n) \\$\\{(\\w++)}|\\$\\{(\\w++)} (?:(==?)|!=) ?");

  private final ShellState shell;

  Conditions(ShellState shell) {
    super(shell.variables);
    this.shell = shell;
  }

  /** Returns the condition that an {@code if} or a list starts with; else the statement. */
  static SyntaxNode first(SyntaxNode statement) {
    return statement.is(SyntaxNode.Type.IF)
        ? statement.part(0).part(0)
        : statement.isList() ? statement.part(0) : statement;
  }

  /** Returns the likelihood that a statement succeeds. */
  Likelihood of(SyntaxNode condition) {
    if (condition.parts().isEmpty()) {
      return Likelihood.OPEN;
    }
    return switch (condition.type()) {
      case AND -> of(condition.part(0)).and(of(condition.part(1)));
      case OR -> of(condition.part(0)).or(of(condition.part(1)));
      case NOT -> of(condition.part(0)).negated();
      case TEST, REDIRECTED -> of(condition.part(0));
      case COMPARISON -> test(text(condition), shell.isSureOf(condition));
      default -> ofCommand(condition);
    };
  }

  private Likelihood ofCommand(SyntaxNode command) {
    if (command.startsWith("${")) {
      Matcher unlessSet = UNLESS_SET.matcher(command.text());
      if (unlessSet.matches()) {
        return Likelihood.of(!shell.variables.containsKey(unlessSet.group(1)));
      }
    }
    String text = text(command);
    if (text.startsWith("test ")) {
      boolean negated = text.startsWith("test ! ");
      Likelihood likelihood =
          test(text.substring((negated ? "test ! " : "test ").length()), shell.isSureOf(command));
      return negated ? likelihood.negated() : likelihood;
    }
    return text.contains(ContainerFiles.OWN_POD) ? Likelihood.UNLIKELY : Likelihood.OPEN;
  }

  /** Returns the variables of which each, by being empty, gives a condition this result. */
  Stream<String> decidedByEmpty(SyntaxNode condition, boolean result) {
    if (condition.isList()) {
      return condition.is(SyntaxNode.Type.OR) == result
          ? condition.parts().stream().flatMap(part -> decidedByEmpty(part, result))
          : Stream.empty();
    }
    if (!condition.parts().isEmpty()
        && (condition.is(SyntaxNode.Type.NOT) || condition.is(SyntaxNode.Type.TEST))) {
      return decidedByEmpty(condition.part(0), result != condition.is(SyntaxNode.Type.NOT));
    }
    Matcher test = EMPTY.matcher(text(condition));
    return test.matches() && result == (test.group(1) != null || test.group(4) != null)
        ? Stream.of(Objects.requireNonNullElse(test.group(2), test.group(3)))
        : Stream.empty();
  }

  /**
   * Returns the likelihood that the value of a {@code case} matches patterns such as {@code a|b}.
   */
  static Likelihood ofMatch(String value, String patterns, boolean sure) {
    Likelihood likelihood = Likelihood.NEVER;
    for (String glob : patterns.split("\\|")) {
      likelihood =
          likelihood.or(glob.equals("*") ? Likelihood.ALWAYS : test(value + " == " + glob, sure));
    }
    return likelihood;
  }

  private static Likelihood test(String test, boolean sure) {
    if (test.startsWith("-") && test.startsWith(" ", 2) && "defs".indexOf(test.charAt(1)) >= 0) {
      return Likelihood.UNLIKELY;
    }
    for (int at = test.lastIndexOf(' '); at >= 0; at = test.lastIndexOf(' ', at - 1)) {
      for (int i = 0; i < COMPARISONS.size(); i++) {
        String operator = COMPARISONS.get(i);
        if (test.startsWith(operator, at)) {
          return compare(
              test.substring(0, at), operator, test.substring(at + operator.length()), sure);
        }
      }
    }
    return Likelihood.OPEN;
  }

  private static Likelihood compare(String left, String operator, String right, boolean sure) {
    boolean equality = operator.startsWith(" =") || operator.equals(" -eq ");
    if ((right.equals("0") || right.endsWith("-0")) && FROM_POD_NAME.matcher(left).lookingAt()) {
      return equality ? Likelihood.FIRST_POD : Likelihood.LATER_PODS;
    }
    boolean constant = sure && operator.contains("=") && CONSTANT.matcher(left + right).matches();
    return constant ? Likelihood.of(left.equals(right) == equality) : Likelihood.OPEN;
  }

  String text(SyntaxNode word) {
    return expand(word);
  }

  String text(List<SyntaxNode> words, String separator) {
    if (words.size() == 1) {
      return expand(words.get(0));
    }
    StringJoiner text = new StringJoiner(separator);
    words.forEach(word -> text.add(expand(word)));
    return text.toString();
  }

  @Override
  String capture(SyntaxNode substitution) {
    return "$(" + text(substitution.parts(), "; ") + ")";
  }

  @Override
  void unset(String name, VariableRead.WhenUnset use, SyntaxNode at) {}
}
