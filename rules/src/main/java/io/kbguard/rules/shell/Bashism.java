package io.kbguard.rules.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A construct that a POSIX shell need not know.
 *
 * @param busyBoxKnows whether only dash fails on it
 * @param function the function that must be called for it to matter. Empty if it stands outside
 *     any, or fails as soon as it is read
 */
public record Bashism(Script.Remark remark, boolean busyBoxKnows, String function) {
  private static final Pattern EXPANSION =
      Pattern.compile("\\s*\\$\\{(!\\w|#?\\w++\\[|\\w++[,^]|\\w++@[A-Za-z]})");
  private static final Pattern COMMAND =
      Pattern.compile("(declare|typeset|mapfile|readarray|shopt|pushd|local -[aAin]|read -r?a)\\b");
  private static final Pattern NOT_IN_DASH =
      Pattern.compile("\\[\\[|source(?= )|set -[a-z]*o pipefail");

  static List<Bashism> in(Syntax script) {
    List<Bashism> found = new ArrayList<>();
    collect(script, "", found);
    return List.copyOf(found);
  }

  private static void collect(Syntax node, String function, List<Bashism> found) {
    switch (node.type()) {
      case "array" -> found.add(at(node, "an array", false, ""));
      case "herestring_redirect" -> found.add(at(node, "a here-string", false, ""));
      case "c_style_for_statement" -> found.add(at(node, "`for ((`", false, ""));
      case "process_substitution" -> found.add(at(node, "process substitution", true, ""));
      case "function" -> found.add(at(node, "the keyword `function`", true, ""));
      case "expansion" -> {
        if (node.startsWith(EXPANSION).isPresent()) {
          found.add(at(node, "`" + node.text().strip() + "`", false, function));
        }
      }
      case "command", "declaration_command", "test_command" -> {
        node.startsWith(COMMAND)
            .ifPresent(word -> found.add(at(node, "`" + word + "`", false, function)));
        node.startsWith(NOT_IN_DASH)
            .ifPresent(word -> found.add(at(node, "`" + word + "`", true, function)));
      }
      default -> {}
    }
    String inner =
        node.is("function_definition") ? node.child("name").map(Syntax::text).orElse("") : function;
    if (!node.is("ERROR")) {
      node.children().forEach(child -> collect(child, inner, found));
    }
  }

  private static Bashism at(Syntax node, String what, boolean busyBoxKnows, String function) {
    return new Bashism(new Script.Remark(what, node.start(), node.end()), busyBoxKnows, function);
  }
}
