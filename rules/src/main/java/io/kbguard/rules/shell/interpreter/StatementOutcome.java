package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** How a list of statements ends, as far as its last one shows. */
enum StatementOutcome {
  /** It exits with a failure. */
  ABORTS,
  /** It returns a failure. */
  FAILS,
  /** It leaves its loop, function or script as a success. */
  ESCAPES,
  /** It starts its loop again. */
  RETRIES,
  /** The next statement follows. */
  CONTINUES;

  private static final int MAX_CALLS = 3;
  private static final Pattern HARMLESS = Pattern.compile("(echo|printf|log|sleep)\\b");
  private static final Pattern SUCCESS = Pattern.compile(".*_(OK|SUCCESS)\\b.*");

  /** The functions are known, so that a call of {@code die} counts as an exit. */
  static StatementOutcome of(SyntaxNode statement, Map<String, ShellState.FunctionBody> functions) {
    return of(statement, functions, 0);
  }

  /**
   * Right after a command has failed, a bare {@code exit} or {@code return} passes its status on.
   */
  static StatementOutcome afterFailure(
      SyntaxNode statement, Map<String, ShellState.FunctionBody> functions) {
    return switch (statement.text().strip()) {
      case "exit" -> ABORTS;
      case "return" -> FAILS;
      default -> of(statement, functions);
    };
  }

  private static StatementOutcome of(
      SyntaxNode last, Map<String, ShellState.FunctionBody> functions, int calls) {
    if (last.is(SyntaxNode.Type.COMMAND)) {
      return ofCommand(last.words(), functions, calls);
    }
    if (last.is(SyntaxNode.Type.REDIRECTED)) {
      return of(last.part(0), functions, calls);
    }
    boolean goesToItsEnd =
        (last.is(SyntaxNode.Type.BLOCK) && !last.parts().isEmpty())
            || (last.is(SyntaxNode.Type.AND) && last.startsWith(HARMLESS).isPresent());
    return goesToItsEnd ? of(last.last(), functions, calls) : CONTINUES;
  }

  private static StatementOutcome ofCommand(
      List<SyntaxNode> words, Map<String, ShellState.FunctionBody> functions, int calls) {
    String name = words.get(0).text();
    return switch (name) {
      case "exit" -> succeeds(words) ? ESCAPES : ABORTS;
      case "return" -> succeeds(words) ? ESCAPES : FAILS;
      case "false" -> FAILS;
      case "break" -> ESCAPES;
      case "continue" -> RETRIES;
      default -> {
        ShellState.FunctionBody body = calls < MAX_CALLS ? functions.get(name) : null;
        yield body != null && of(body.syntax(), functions, calls + 1) == ABORTS
            ? ABORTS
            : CONTINUES;
      }
    };
  }

  private static boolean succeeds(List<SyntaxNode> words) {
    String status = words.size() == 1 ? "0" : words.get(1).text();
    return status.equals("0") || (status.contains("_") && SUCCESS.matcher(status).matches());
  }
}
