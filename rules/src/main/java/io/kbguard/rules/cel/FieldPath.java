package io.kbguard.rules.cel;

import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A way into a tree, such as {@code spec.runtime.containers[].image}. */
record FieldPath(List<String> steps) {
  private static final Pattern STEP = Pattern.compile("\\[]|\\*|[\\w-]+");

  /** Reads a path. One that is left out leads to where it starts. */
  static FieldPath of(Node source) {
    return new FieldPath(STEP.matcher(source.text()).results().map(MatchResult::group).toList());
  }

  /** Returns the nodes that it leads to, which may be absent ones. */
  List<Node> from(Node start) {
    List<Node> nodes = List.of(start);
    for (String step : steps) {
      nodes = nodes.stream().flatMap(node -> follow(node, step).stream()).toList();
    }
    return nodes;
  }

  private static List<Node> follow(Node node, String step) {
    return switch (step) {
      case "[]" -> node.items();
      case "*" -> node.fields();
      default -> List.of(node.get(step));
    };
  }
}
