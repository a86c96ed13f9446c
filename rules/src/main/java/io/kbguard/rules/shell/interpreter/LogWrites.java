package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.LoggedVariable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Collects the variables whose values reach the log of a container or an action. */
final class LogWrites {
  private static final int MAX_VARIABLES = 2_000;
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w++)}");
  private static final Pattern TO_LOG = Pattern.compile("(?s)1?>>?\\s*+(&2|\"?/dev/stderr).*");
  private static final Pattern TO_FILE =
      Pattern.compile("(?s)[1&]?>>?+\\|?\\s*+(?!&|\"?/dev/std|\"?/proc/).*");
  private static final Pattern SILENCES_ERRORS = Pattern.compile("[2&]>>?\\s*+/dev/null");

  private final Map<List<Object>, LoggedVariable> found = new LinkedHashMap<>();
  private boolean outputIsLogged = true;
  private boolean errorsAreLogged = true;

  List<LoggedVariable> found() {
    return List.copyOf(found.values());
  }

  /** Traces statements whose output goes into a pipe or a command substitution. */
  <T> T diverted(Supplier<T> statements) {
    return with(false, errorsAreLogged, statements);
  }

  /** Traces a statement under its own redirections. */
  <T> T redirected(SyntaxNode statement, Supplier<T> body) {
    boolean output = outputIsLogged;
    boolean errors = errorsAreLogged;
    for (SyntaxNode part : statement.parts()) {
      if (part.is(SyntaxNode.Type.OUTPUT) || part.is(SyntaxNode.Type.DESCRIPTOR)) {
        String text = part.text();
        output =
            TO_LOG.matcher(text).matches() ? errors : output && !TO_FILE.matcher(text).matches();
        errors &= !SILENCES_ERRORS.matcher(text).matches();
      }
    }
    return with(output, errors, body);
  }

  private <T> T with(boolean output, boolean errors, Supplier<T> body) {
    boolean outerOutput = outputIsLogged;
    boolean outerErrors = errorsAreLogged;
    outputIsLogged = output;
    errorsAreLogged = errors;
    T result = body.get();
    outputIsLogged = outerOutput;
    errorsAreLogged = outerErrors;
    return result;
  }

  /** Takes a simple command, which may print its arguments or the whole environment. */
  void command(List<String> words, SyntaxNode at, ShellState shell, StackFrame frame) {
    String program = words.get(0);
    boolean prints = program.equals("echo") || (program.equals("printf") && !words.contains("-v"));
    if (prints && outputIsLogged) {
      words.forEach(word -> note(word, false, at, frame));
    } else if (outputIsLogged
        && words.size() == 1
        && (program.equals("env") || program.equals("printenv"))) {
      new TreeSet<>(shell.variables.values()).forEach(value -> note(value, false, at, frame));
    } else if (shell.xtrace) {
      words.forEach(word -> expanded(word, at, shell, frame));
    }
  }

  /** Takes a text that {@code set -x} would show. */
  void expanded(String text, SyntaxNode at, ShellState shell, StackFrame frame) {
    if (shell.xtrace && errorsAreLogged) {
      note(text, true, at, frame);
    }
  }

  /** What a command has printed is shown as the value of the variable that takes it. */
  void assigned(String name, String value, SyntaxNode at, ShellState shell, StackFrame frame) {
    expanded(value.startsWith("$(") ? "${" + name + "}" : value, at, shell, frame);
  }

  private void note(String text, boolean traced, SyntaxNode at, StackFrame frame) {
    if (!text.contains("${")
        || frame.reachability() == Likelihood.NEVER
        || found.size() >= MAX_VARIABLES) {
      return;
    }
    // What stands in a command substitution went into that command, and not into this text.
    int capture = text.indexOf("$(");
    int end = text.lastIndexOf(')');
    String own =
        capture < 0
            ? text
            : text.substring(0, capture) + (end > capture ? text.substring(end) : "");
    REFERENCE
        .matcher(own)
        .results()
        .map(match -> match.group(1))
        .forEach(
            name ->
                found.putIfAbsent(
                    List.of(name, frame.script(), traced ? -1 : at.start()),
                    new LoggedVariable(name, traced, frame.place(at))));
  }
}
