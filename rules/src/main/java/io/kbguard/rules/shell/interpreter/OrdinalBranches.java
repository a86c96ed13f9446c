package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.Trace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Follows a script for one pod, through the branches that test the pod's ordinal. Addons choose a
 * member's role that way.
 */
public final class OrdinalBranches {
  private static final Pattern ORDINAL =
      Pattern.compile("-F ?['\"]?-['\"]? ['\"]\\{ ?print \\$NF|rev \\| cut -d ?['\"]?-");
  private static final Pattern SUM = Pattern.compile("(\\w++)(?:([+-])(\\w++))?");
  private static final Pattern COMPARISON =
      Pattern.compile(
          "(?:\\[\\[?|test)?\\s*+(\\w++)\\s*+(-[a-z]{2}|[<>=!]=?)\\s*+(\\w++)[\\s\\];]*+");
  private static final Pattern MESSAGE = Pattern.compile("(?:echo|printf|log\\w*+) [^|]*+");

  private final int ordinal;
  private final Pattern words;
  private final Map<String, Integer> numbers = new HashMap<>();
  private Set<String> last = Set.of();

  private OrdinalBranches(int ordinal, Pattern words) {
    this.ordinal = ordinal;
    this.words = words;
  }

  /**
   * Returns the last of some words that the scripts assign or use for that pod. There are several
   * if that depends on anything but the ordinal.
   */
  public static Set<String> lastWords(Trace trace, int ordinal, Pattern words) {
    OrdinalBranches branches = new OrdinalBranches(ordinal, words);
    trace.runs().forEach(run -> branches.follow(run.script().parsed().tree()));
    return branches.last;
  }

  private void follow(SyntaxNode node) {
    switch (node.type()) {
      case IF -> choose(node.parts());
      case AND, OR -> followList(node);
      case ASSIGNMENT -> assign(node);
      case COMMAND -> {
        if (!MESSAGE.matcher(node.text()).matches()) {
          node.parts().forEach(this::follow);
        }
      }
      case WORD, SINGLE_QUOTED, DOUBLE_QUOTED -> note(node);
      case HERE_DOCUMENT -> node.parts().forEach(this::note);
      default -> node.parts().forEach(this::follow);
    }
  }

  private void note(SyntaxNode text) {
    words.matcher(text.text()).results().forEach(word -> last = Set.of(word.group()));
  }

  private void assign(SyntaxNode assignment) {
    String name = assignment.part(0).text();
    SyntaxNode value = assignment.last();
    note(value);
    Optional<Integer> number =
        sum(bare(value.text()))
            .or(() -> Optional.of(ordinal).filter(own -> ORDINAL.matcher(value.text()).find()));
    number.ifPresentOrElse(known -> numbers.put(name, known), () -> numbers.remove(name));
  }

  /** {@code parts} are conditions and their branches in turn, and perhaps an else. */
  private void choose(List<SyntaxNode> parts) {
    if (parts.size() < 2) {
      parts.forEach(this::follow);
      return;
    }
    branch(
        holds(parts.get(0)),
        () -> follow(parts.get(1)),
        () -> choose(parts.subList(2, parts.size())));
  }

  private void followList(SyntaxNode list) {
    follow(list.part(0));
    branch(
        holds(list.part(0)).map(result -> result == list.is(SyntaxNode.Type.AND)),
        () -> follow(list.last()),
        () -> {});
  }

  private void branch(Optional<Boolean> condition, Runnable then, Runnable otherwise) {
    if (condition.isPresent()) {
      (condition.get() ? then : otherwise).run();
      return;
    }
    Set<String> before = last;
    then.run();
    Set<String> one = last;
    last = before;
    otherwise.run();
    last = Stream.concat(one.stream(), last.stream()).collect(Collectors.toSet());
  }

  private Optional<Boolean> holds(SyntaxNode condition) {
    // In `TEST && A || B`, an assignment A always succeeds.
    if (condition.is(SyntaxNode.Type.AND) && condition.last().is(SyntaxNode.Type.ASSIGNMENT)) {
      return holds(condition.part(0));
    }
    Matcher test = COMPARISON.matcher(bare(condition.text()));
    if (!test.matches()) {
      return Optional.empty();
    }
    return number(test.group(1))
        .flatMap(left -> number(test.group(3)).map(left::compareTo))
        .flatMap(order -> meets(test.group(2), order));
  }

  private static Optional<Boolean> meets(String operator, int order) {
    return switch (operator) {
      case "-ge", ">=" -> Optional.of(order >= 0);
      case "-gt", ">" -> Optional.of(order > 0);
      case "-le", "<=" -> Optional.of(order <= 0);
      case "-lt", "<" -> Optional.of(order < 0);
      case "-eq", "=", "==" -> Optional.of(order == 0);
      case "-ne", "!=" -> Optional.of(order != 0);
      default -> Optional.empty();
    };
  }

  private Optional<Integer> sum(String text) {
    Matcher sum = SUM.matcher(text.replace(" ", ""));
    if (!sum.matches()) {
      return Optional.empty();
    }
    Optional<Integer> first = number(sum.group(1));
    int sign = "-".equals(sum.group(2)) ? -1 : 1;
    return sum.group(2) == null
        ? first
        : first.flatMap(left -> number(sum.group(3)).map(right -> left + sign * right));
  }

  private Optional<Integer> number(String word) {
    return word.matches("[0-9]{1,6}")
        ? Optional.of(Integer.valueOf(word))
        : Optional.ofNullable(numbers.get(word));
  }

  /** Returns text without its quotes, and without the signs of an expansion or of arithmetic. */
  private String bare(String text) {
    return text.replaceAll("\\$\\{\\w++##\\*-}", String.valueOf(ordinal))
        .replaceAll("[\"'${}()]", "")
        .strip();
  }
}
