package io.kbguard.rules.shell;

import io.kbguard.rules.shell.Step.Demand;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads from a loop's shape what happens while its way out is not taken. */
final class Loops {
  private static final Pattern ALWAYS =
      Pattern.compile("true|:|sleep \\S+|\\[\\[? (1|true) ]]?|\\(\\( ?1 ?\\)\\)");

  private Loops() {}

  /** Counts the commands that leave a loop, a function or a script as a success. */
  static long escapes(Syntax statement, Shell shell) {
    return count(statement, shell, Outcome.ESCAPES);
  }

  /** Returns what follows unless the loop's body escapes. {@code next} is what comes after it. */
  static Demand withoutEscape(Syntax loop, List<Syntax> next, Shell shell, Frame frame) {
    if (escapes(loop, shell) != 1) {
      return Demand.NONE;
    }
    List<Syntax> header = loop.parts().stream().filter(part -> !part.is("do_group")).toList();
    if (loop.joins("while")
        && header.size() == 1
        && ALWAYS.matcher(header.get(0).text()).matches()) {
      return Demand.WAITS;
    }
    // A break leads to the same place as a loop that runs out, unless the counter is tested.
    if (loop.descendants()
        .noneMatch(node -> node.is("command_name") && node.text().equals("break"))) {
      return frame.withoutEscape();
    }
    Set<String> counters = header.stream().flatMap(Syntax::names).collect(Collectors.toSet());
    return Stream.concat(
            loop.child("body").stream().flatMap(body -> body.parts().stream()), next.stream())
        .filter(statement -> testsAny(statement, counters))
        .flatMap(
            statement ->
                Stream.of(Outcome.ABORTS, Outcome.FAILS)
                    .filter(outcome -> count(statement, shell, outcome) > 0))
        .map(frame::after)
        .findFirst()
        .orElse(Demand.NONE);
  }

  private static boolean testsAny(Syntax statement, Set<String> counters) {
    return statement.parts().stream()
        .limit(1)
        .filter(first -> first.is("test_command") || first.text().startsWith("(("))
        .flatMap(Syntax::names)
        .anyMatch(counters::contains);
  }

  private static long count(Syntax statement, Shell shell, Outcome outcome) {
    return statement
        .descendants()
        .filter(node -> node.is("command") && shell.outcome(List.of(node)) == outcome)
        .count();
  }
}
