package io.kbguard.rules.shell;

import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The state of one shell process. */
final class Shell {
  /** A function's body, and the string that holds it. */
  record Body(Syntax syntax, Node script) {}

  private static final int POSITIONAL = 9;
  private static final List<String> ARGUMENTS =
      List.of("1", "2", "3", "4", "5", "6", "7", "8", "9", "@", "*");

  final Map<String, String> variables;
  final Map<String, Body> functions = new HashMap<>();
  boolean errexit;
  // The variables whose value depends on a branch, or on a round of a loop.
  private final Set<String> unsure = new HashSet<>();
  private String condition = "";

  Shell(Map<String, String> environment, boolean errexit) {
    this.variables = new HashMap<>(environment);
    this.errexit = errexit;
  }

  /** Starts another shell, which is taken to inherit every variable. */
  Shell child(boolean withErrexit) {
    Shell child = new Shell(variables, withErrexit);
    child.unsure.addAll(unsure);
    return child;
  }

  void define(Syntax function, Node script) {
    String name = function.child("name").map(Syntax::text).orElse("");
    function.child("body").ifPresent(body -> functions.put(name, new Body(body, script)));
  }

  /** A flag that a branch raises stands for that branch's condition from then on. */
  void assign(String name, String value, boolean sure) {
    boolean raised =
        !sure
            && !condition.isEmpty()
            && value.matches("true|yes|1")
            && variables.getOrDefault(name, "?").matches("false|no|0|");
    variables.put(name, Words.bounded(raised ? "$(" + condition + ")" : value));
    if (sure) {
      unsure.remove(name);
    } else {
      unsure.add(name);
    }
  }

  /** Runs a branch that is taken when the given command succeeds. */
  void under(String command, Runnable branch) {
    String outer = condition;
    condition = command;
    branch.run();
    condition = outer;
  }

  boolean isSureOf(Syntax word) {
    return word.names().noneMatch(unsure::contains);
  }

  void forgetAssignedIn(Syntax loop) {
    loop.descendants()
        .filter(node -> node.is("variable_assignment"))
        .flatMap(node -> node.child("name").stream())
        .forEach(name -> unsure.add(name.text()));
    if (loop.text().contains("shift")) {
      unsure.addAll(ARGUMENTS);
    }
  }

  Outcome outcome(List<Syntax> statements) {
    return Outcome.of(
        statements, name -> Optional.ofNullable(functions.get(name)).map(Body::syntax));
  }

  /** Runs the body with {@code $1} and its kin set to the words after the first. */
  void withArguments(List<String> words, boolean sure, Runnable body) {
    Map<String, String> before = new HashMap<>();
    ARGUMENTS.forEach(name -> before.put(name, variables.getOrDefault(name, "")));
    List<String> wasUnsure = ARGUMENTS.stream().filter(unsure::contains).toList();
    setArguments(words.stream().skip(1).toList(), sure);
    body.run();
    before.forEach((name, value) -> assign(name, value, true));
    unsure.addAll(wasUnsure);
  }

  private void setArguments(List<String> values, boolean sure) {
    for (int i = 0; i < ARGUMENTS.size(); i++) {
      String one = i < values.size() ? values.get(i) : "";
      assign(ARGUMENTS.get(i), i < POSITIONAL ? one : String.join(" ", values), true);
    }
    if (!sure) {
      unsure.addAll(ARGUMENTS);
    }
  }

  /** Applies a command that changes the shell itself. */
  void builtIn(List<String> words) {
    switch (words.get(0)) {
      case "set" -> set(words);
      case "cd" -> assign("PWD", resolve(words.get(words.size() - 1)), false);
      case "shift" ->
          setArguments(
              ARGUMENTS.subList(0, POSITIONAL).stream()
                  .skip(
                      words.size() > 1 && words.get(1).matches("[0-9]")
                          ? Long.parseLong(words.get(1))
                          : 1)
                  .map(name -> variables.getOrDefault(name, ""))
                  .takeWhile(value -> !value.isEmpty())
                  .toList(),
              false);
      case "read", "getopts" -> words.stream().skip(1).forEach(variables::remove);
      default -> {}
    }
  }

  /** Returns a path as seen from the root, as far as the working folder is known. */
  String resolve(String path) {
    return path.startsWith("/") ? path : variables.getOrDefault("PWD", "${PWD}") + "/" + path;
  }

  private void set(List<String> words) {
    for (int i = 1; i < words.size(); i++) {
      if (words.get(i).matches("[-+][a-zA-Z]*e[a-zA-Z]*")) {
        errexit = words.get(i).startsWith("-");
      } else if (words.get(i).equals("errexit")) {
        errexit = words.get(i - 1).startsWith("-");
      }
    }
  }
}
