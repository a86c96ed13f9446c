package io.kbguard.rules.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.treesitter.TSNode;
import org.treesitter.TSParser;
import org.treesitter.TSTree;
import org.treesitter.TSTreeCursor;
import org.treesitter.TreeSitterBash;

/**
 * Parses shell with tree-sitter, and copies the tree so that no native memory outlives the call.
 */
final class ShellParser {
  private static final TreeSitterBash BASH = new TreeSitterBash();
  private static final Pattern TEMPLATE_ACTION = Pattern.compile("\\{\\{[^{}\n]*+}}");
  private static final Pattern TEMPLATE_CONTROL =
      Pattern.compile("\\{\\{-?\\s*(if|else|end|range|with|/\\*|\\$\\w+ :?=)");
  private static final int MAX_DEPTH = 300;

  private ShellParser() {}

  /** Returns the script's tree. What the parser could not read is in nodes of type ERROR. */
  static Syntax parse(String script) {
    try (TSParser parser = new TSParser()) {
      parser.setLanguage(BASH);
      try (TSTree tree = parser.parseString(null, parsable(script));
          TSTreeCursor cursor = new TSTreeCursor(tree.getRootNode())) {
        return copy(cursor, script, 0);
      }
    }
  }

  /**
   * Masks Go template actions, and every character beyond ASCII so that tree-sitter's byte offsets
   * are string indexes. The length stays the same.
   */
  private static String parsable(String script) {
    char[] text =
        TEMPLATE_ACTION
            .matcher(script)
            .replaceAll(
                action ->
                    (TEMPLATE_CONTROL.matcher(action.group()).lookingAt() ? " " : "x")
                        .repeat(action.group().length()))
            .toCharArray();
    for (int i = 0; i < text.length; i++) {
      if (text[i] == 0 || text[i] > '~') {
        text[i] = 'x';
      }
    }
    return new String(text);
  }

  private static Syntax copy(TSTreeCursor cursor, String script, int depth) {
    TSNode node = cursor.currentNode();
    String field = Objects.requireNonNullElse(cursor.currentFieldName(), "");
    List<Syntax> children = new ArrayList<>();
    if (depth < MAX_DEPTH && cursor.gotoFirstChild()) {
      do {
        children.add(copy(cursor, script, depth + 1));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    String type = depth < MAX_DEPTH ? node.getType() : "ERROR";
    return Precedence.regroup(
        new Syntax(
            type, field, node.isNamed(), script, node.getStartByte(), node.getEndByte(), children));
  }
}
