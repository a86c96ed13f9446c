package io.kbguard.rules.shell;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** How a list of statements ends, as far as its last one shows. */
enum Outcome {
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

  /** {@code functions} finds a function's body, so that a call of {@code die} counts as an exit. */
  static Outcome of(List<Syntax> statements, Function<String, Optional<Syntax>> functions) {
    return of(statements, functions, 0);
  }

  private static Outcome of(
      List<Syntax> statements, Function<String, Optional<Syntax>> functions, int calls) {
    if (statements.isEmpty()) {
      return CONTINUES;
    }
    Syntax last = statements.get(statements.size() - 1);
    if (last.is("compound_statement") || last.is("list")) {
      boolean hasFallback = last.children().stream().anyMatch(child -> child.is("||"));
      boolean isGuarded =
          last.is("list") && !last.text().matches("(?s)(echo|printf|log|sleep)\\b.*");
      return hasFallback || isGuarded ? CONTINUES : of(last.parts(), functions, calls);
    }
    if (last.is("redirected_statement")) {
      return of(last.child("body").stream().toList(), functions, calls);
    }
    List<String> words = last.words().stream().map(Syntax::text).toList();
    if (!last.is("command") || words.isEmpty()) {
      return CONTINUES;
    }
    boolean succeeds = words.size() == 1 || words.get(1).matches("0|.*_(OK|SUCCESS)\\b.*");
    return switch (words.get(0)) {
      case "exit" -> succeeds ? ESCAPES : ABORTS;
      case "return" -> succeeds ? ESCAPES : FAILS;
      case "false" -> FAILS;
      case "break" -> ESCAPES;
      case "continue" -> RETRIES;
      default ->
          calls < MAX_CALLS
                  && functions
                      .apply(words.get(0))
                      .filter(body -> of(List.of(body), functions, calls + 1) == ABORTS)
                      .isPresent()
              ? ABORTS
              : CONTINUES;
    };
  }
}
