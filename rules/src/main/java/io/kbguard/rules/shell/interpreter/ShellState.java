package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.PackedWords;
import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The state of one shell process. */
final class ShellState {
  /** A function's body, and the string that holds it. */
  record FunctionBody(SyntaxNode syntax, Node script) {}

  private static final Pattern SHEBANG_FLAGS = Pattern.compile("#![^\n]*? (-[a-z]++)");
  private static final int POSITIONAL = 9;
  private static final Set<String> RAISED = Set.of("true", "yes", "1");
  private static final Set<String> LOWERED = Set.of("false", "no", "0", "");
  private static final Pattern OPTIONS = Pattern.compile("[-+][a-zA-Z]++");
  private static final List<String> ARGUMENTS =
      List.of("1", "2", "3", "4", "5", "6", "7", "8", "9", "@", "*");

  final Map<String, String> variables;
  final Map<String, FunctionBody> functions = new HashMap<>();

  /** The words of each {@code trap}, among which may be functions. */
  final Set<String> handlers = new LinkedHashSet<>();

  /** The name of the program, such as {@code bash}. Empty before any shell has started. */
  final String name;

  boolean errexit;
  boolean nounset;
  boolean pipefail;

  /** Whether {@code set -x} is certainly in force. */
  boolean xtrace;

  private final VariableUses ledger;
  // The variables whose value depends on a branch, or on a round of a loop.
  private final Set<String> unsure = new HashSet<>();
  private String condition = "";

  ShellState(String name, Map<String, String> environment, VariableUses ledger) {
    this.name = name;
    this.variables = new HashMap<>(environment);
    this.ledger = ledger;
  }

  /** Starts another shell, which is taken to inherit every variable. */
  ShellState child(String program, String flags) {
    ShellState child = new ShellState(program, variables, ledger);
    child.set(new PackedWords("set " + flags));
    child.unsure.addAll(unsure);
    return child;
  }

  void define(SyntaxNode function, Node script) {
    functions.put(function.part(0).text(), new FunctionBody(function.last(), script));
  }

  /** A flag that a branch raises stands for that branch's condition from then on. */
  void assign(String name, String value, boolean sure) {
    if (value.length() != name.length() + "${}".length() || !value.equals("${" + name + "}")) {
      int subscript = name.indexOf('[');
      ledger.assign(subscript < 0 ? name : name.substring(0, subscript));
    }
    boolean raised =
        !sure
            && !condition.isEmpty()
            && isFlag(value, RAISED)
            && isFlag(variables.getOrDefault(name, "?"), LOWERED);
    variables.put(name, WordExpansion.bounded(raised ? "$(" + condition + ")" : value));
    if (sure) {
      unsure.remove(name);
    } else {
      unsure.add(name);
    }
  }

  private static boolean isFlag(String value, Set<String> spellings) {
    return value.length() <= "false".length() && spellings.contains(value);
  }

  /** Runs a branch that is taken when the given command succeeds. */
  void under(String command, Runnable branch) {
    String outer = condition;
    condition = command;
    branch.run();
    condition = outer;
  }

  /**
   * Runs statements that a shell goes through with some likelihood, and perhaps does not go on
   * from.
   */
  void maybe(Likelihood likelihood, List<SyntaxNode> statements, Runnable branch) {
    boolean before = xtrace;
    branch.run();
    if (xtrace != before && likelihood != Likelihood.ALWAYS) {
      boolean passedOver =
          likelihood == Likelihood.NEVER || outcome(statements) != StatementOutcome.CONTINUES;
      xtrace = before && passedOver;
    }
  }

  boolean isSureOf(SyntaxNode word) {
    List<String> names = word.names();
    for (int i = 0; i < names.size(); i++) {
      if (unsure.contains(names.get(i))) {
        return false;
      }
    }
    return true;
  }

  void forgetAssignedIn(SyntaxNode loop) {
    loop.walk(
        node -> {
          if (node.is(SyntaxNode.Type.ASSIGNMENT)) {
            unsure.add(node.part(0).text());
          } else if (node.is(SyntaxNode.Type.COUNTING_FOR)) {
            node.part(0).names().stream().limit(1).forEach(unsure::add);
          }
        });
    if (loop.runs("shift")) {
      unsure.addAll(ARGUMENTS);
    }
  }

  StatementOutcome outcome(List<SyntaxNode> statements) {
    return statements.isEmpty()
        ? StatementOutcome.CONTINUES
        : StatementOutcome.of(statements.get(statements.size() - 1), functions);
  }

  /** Runs the body with {@code $1} and its kin set to the words after the first. */
  void withArguments(List<String> words, boolean sure, Runnable body) {
    String[] before = new String[ARGUMENTS.size()];
    boolean[] wasSure = new boolean[before.length];
    for (int i = 0; i < before.length; i++) {
      before[i] = variables.getOrDefault(ARGUMENTS.get(i), "");
      wasSure[i] = !unsure.contains(ARGUMENTS.get(i));
    }
    setArguments(words.subList(Math.min(1, words.size()), words.size()), sure);
    body.run();
    for (int i = 0; i < before.length; i++) {
      setArgument(i, before[i], wasSure[i]);
    }
  }

  private void setArguments(List<String> values, boolean sure) {
    String all = WordExpansion.bounded(String.join(" ", values));
    for (int i = 0; i < ARGUMENTS.size(); i++) {
      setArgument(
          i,
          i >= POSITIONAL ? all : i < values.size() ? WordExpansion.bounded(values.get(i)) : "",
          sure);
    }
  }

  private void setArgument(int index, String value, boolean sure) {
    variables.put(ARGUMENTS.get(index), value);
    if (sure) {
      unsure.remove(ARGUMENTS.get(index));
    } else {
      unsure.add(ARGUMENTS.get(index));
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
      boolean letters = OPTIONS.matcher(word).matches();
      boolean on = (letters ? word : words.get(i - 1)).startsWith("-");
      errexit = (letters ? word.contains("e") : word.equals("errexit")) ? on : errexit;
      nounset = (letters ? word.contains("u") : word.equals("nounset")) ? on : nounset;
      xtrace = (letters ? word.contains("x") : word.equals("xtrace")) ? on : xtrace;
      pipefail = word.equals("pipefail") ? on : pipefail;
    }
  }

  /** Returns the shell that runs a file. One with no shebang is run by a copy of this one. */
  ShellState childFor(Node script) {
    Matcher flags = SHEBANG_FLAGS.matcher(script.text());
    return child(Script.interpreter(script).orElse(name), flags.lookingAt() ? flags.group(1) : "");
  }
}
