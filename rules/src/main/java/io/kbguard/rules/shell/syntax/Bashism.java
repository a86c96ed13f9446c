package io.kbguard.rules.shell.syntax;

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
public record Bashism(Script.ScriptRemark remark, boolean busyBoxKnows, String function) {
  private static final Pattern EXPANSION =
      Pattern.compile("\\$\\{(!\\w|#?\\w++\\[|\\w++[,^]|\\w++@[A-Za-z]})");
  private static final Pattern COMMAND =
      Pattern.compile("(declare|typeset|mapfile|readarray|shopt|pushd|local -[aAin]|read -r?a)\\b");
  private static final Pattern NOT_IN_DASH =
      Pattern.compile("\\[\\[|source(?= )|set -[a-z]*o pipefail");

  static List<Bashism> in(SyntaxNode script) {
    List<Bashism> found = new ArrayList<>();
    collect(script, "", found);
    return List.copyOf(found);
  }

  private static void collect(SyntaxNode node, String function, List<Bashism> found) {
    switch (node.type()) {
      case ARRAY -> found.add(at(node, "an array", false, ""));
      case HERE_STRING -> found.add(at(node, "a here-string", false, ""));
      case COUNTING_FOR -> found.add(at(node, "`for ((`", false, ""));
      case PROCESS -> found.add(at(node, "process substitution", true, ""));
      case FUNCTION -> {
        if (node.part(0).start() > node.start()) {
          int end = node.start() + "function".length();
          found.add(
              new Bashism(
                  new Script.ScriptRemark("the keyword `function`", node.start(), end), true, ""));
        }
      }
      case EXPANSION -> {
        if (node.startsWith(EXPANSION).isPresent()) {
          found.add(at(node, "`" + node.text() + "`", false, function));
        }
      }
      case COMMAND, DECLARATION, TEST -> {
        node.startsWith(COMMAND)
            .ifPresent(word -> found.add(at(node, "`" + word + "`", false, function)));
        node.startsWith(NOT_IN_DASH)
            .ifPresent(word -> found.add(at(node, "`" + word + "`", true, function)));
      }
      default -> {}
    }
    String inner = node.is(SyntaxNode.Type.FUNCTION) ? node.part(0).text() : function;
    node.parts().forEach(part -> collect(part, inner, found));
  }

  private static Bashism at(SyntaxNode node, String what, boolean busyBoxKnows, String function) {
    return new Bashism(
        new Script.ScriptRemark(what, node.start(), node.end()), busyBoxKnows, function);
  }
}
