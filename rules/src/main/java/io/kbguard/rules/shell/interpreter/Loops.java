package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads from a loop's shape what happens while its way out is not taken. */
final class Loops {
  private static final Pattern ALWAYS =
      Pattern.compile("true|:|sleep \\S+|\\[\\[? (1|true) ]]?|\\(\\( ?1 ?\\)\\)");

  private Loops() {}

  /** Counts the commands that leave a loop, a function or a script as a success. */
  static long escapes(SyntaxNode statement, ShellState shell) {
    return count(statement, shell, StatementOutcome.ESCAPES);
  }

  /** Returns what follows unless the loop's body escapes. {@code next} is what comes after it. */
  static FailureEffect withoutEscape(
      SyntaxNode loop, List<SyntaxNode> next, ShellState shell, StackFrame frame) {
    if (escapes(loop, shell) != 1) {
      return FailureEffect.NONE;
    }
    if (loop.is(SyntaxNode.Type.WHILE) && ALWAYS.matcher(loop.part(0).text()).matches()) {
      return FailureEffect.WAITS;
    }
    // A break leads to the same place as a loop that runs out, unless the counter is tested.
    if (!loop.runs("break")) {
      return frame.withoutEscape();
    }
    Set<String> counters = new HashSet<>();
    loop.parts().subList(0, loop.parts().size() - 1).forEach(part -> counters.addAll(part.names()));
    return Stream.concat(loop.last().parts().stream(), next.stream())
        .filter(statement -> testsAny(statement, counters))
        .flatMap(
            statement ->
                Stream.of(StatementOutcome.ABORTS, StatementOutcome.FAILS)
                    .filter(outcome -> count(statement, shell, outcome) > 0))
        .map(frame::after)
        .findFirst()
        .orElse(FailureEffect.NONE);
  }

  private static boolean testsAny(SyntaxNode statement, Set<String> counters) {
    SyntaxNode first = Conditions.first(statement);
    return first.is(SyntaxNode.Type.TEST) && !Collections.disjoint(counters, first.names());
  }

  private static long count(SyntaxNode statement, ShellState shell, StatementOutcome outcome) {
    List<SyntaxNode> commands = statement.commands();
    long count = 0;
    for (int i = 0; i < commands.size(); i++) {
      count += StatementOutcome.of(commands.get(i), shell.functions) == outcome ? 1 : 0;
    }
    return count;
  }
}
