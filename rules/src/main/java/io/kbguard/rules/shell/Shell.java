package io.kbguard.rules.shell;

import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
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

  /** The words of each {@code trap}, among which may be functions. */
  final Set<String> handlers = new LinkedHashSet<>();

  /** The name of the program, such as {@code bash}. Empty before any shell has started. */
  final String name;

  boolean errexit;
  boolean nounset;
  boolean pipefail;
  private final Variables ledger;
  // The variables whose value depends on a branch, or on a round of a loop.
  private final Set<String> unsure = new HashSet<>();
  private String condition = "";

  Shell(String name, Map<String, String> environment, Variables ledger) {
    this.name = name;
    this.variables = new HashMap<>(environment);
    this.ledger = ledger;
  }

  /** Starts another shell, which is taken to inherit every variable. */
  Shell child(String program, String flags) {
    Shell child = new Shell(program, variables, ledger);
    child.set(List.of(("set " + flags).split("\\s+")));
    child.unsure.addAll(unsure);
    return child;
  }

  void define(Syntax function, Node script) {
    String name = function.child("name").map(Syntax::text).orElse("");
    function.child("body").ifPresent(body -> functions.put(name, new Body(body, script)));
  }

  /** A flag that a branch raises stands for that branch's condition from then on. */
  void assign(String name, String value, boolean sure) {
    if (!value.equals("${" + name + "}")) {
      ledger.assign(name.contains("[") ? name.substring(0, name.indexOf('[')) : name);
    }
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
      case "read", "getopts", "mapfile", "readarray" -> words.stream().skip(1).forEach(this::fill);
      case "printf" -> {
        if (words.size() > 2 && words.get(1).equals("-v")) {
          fill(words.get(2));
        }
      }
      case "trap" -> words.forEach(word -> handlers.addAll(List.of(word.split("[^\\w-]+"))));
      default -> {}
    }
  }

  /** Gives a variable a value that is not known. */
  private void fill(String variable) {
    variables.remove(variable);
    ledger.assign(variable);
  }

  /** Returns a path as seen from the root, as far as the working folder is known. */
  String resolve(String path) {
    return path.startsWith("/") ? path : variables.getOrDefault("PWD", "${PWD}") + "/" + path;
  }

  private void set(List<String> words) {
    for (int i = 1; i < words.size(); i++) {
      String word = words.get(i);
      boolean letters = word.matches("[-+][a-zA-Z]+");
      boolean on = (letters ? word : words.get(i - 1)).startsWith("-");
      errexit = (letters ? word.contains("e") : word.equals("errexit")) ? on : errexit;
      nounset = (letters ? word.contains("u") : word.equals("nounset")) ? on : nounset;
      pipefail = word.equals("pipefail") ? on : pipefail;
    }
  }
}
