package io.kbguard.rules.shell;

import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The state of one shell process. */
final class Shell {
  /** A function's body, and the string that holds it. */
  record Body(Syntax syntax, Node script) {}

  private static final int POSITIONAL = 9;

  final Map<String, String> variables;
  final Map<String, Body> functions = new HashMap<>();
  boolean errexit;

  Shell(Map<String, String> environment, boolean errexit) {
    this.variables = new HashMap<>(environment);
    this.errexit = errexit;
  }

  Outcome outcome(List<Syntax> statements) {
    return Outcome.of(
        statements, name -> Optional.ofNullable(functions.get(name)).map(Body::syntax));
  }

  /** Runs the body with {@code $1} and its kin set to the words after the first. */
  void withArguments(List<String> words, Runnable body) {
    Map<String, String> arguments = new HashMap<>();
    for (int i = 1; i <= POSITIONAL; i++) {
      arguments.put(String.valueOf(i), i < words.size() ? Words.bounded(words.get(i)) : "");
    }
    String all = Words.bounded(words.stream().skip(1).collect(Collectors.joining(" ")));
    arguments.put("@", all);
    arguments.put("*", all);
    Map<String, String> before = new HashMap<>();
    arguments.keySet().forEach(name -> before.put(name, variables.getOrDefault(name, "")));
    variables.putAll(arguments);
    body.run();
    variables.putAll(before);
  }

  /** Applies the words of a {@code set} command. */
  void set(List<String> words) {
    for (int i = 1; i < words.size(); i++) {
      if (words.get(i).matches("[-+][a-zA-Z]*e[a-zA-Z]*")) {
        errexit = words.get(i).startsWith("-");
      } else if (words.get(i).equals("errexit")) {
        errexit = words.get(i - 1).startsWith("-");
      }
    }
  }
}
