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
  private static final Pattern HERE_DOCUMENT = Pattern.compile("(?<!<)<<(?!<)");
  private static final int MAX_DEPTH = 300;

  private ShellParser() {}

  /**
   * A script's tree.
   *
   * @param omitted the commands that stand in the tree as one plain word
   * @param unread the nodes of type ERROR
   */
  record Parsed(Syntax syntax, List<Grammar.Range> omitted, List<Grammar.Range> unread) {
    Parsed(Syntax syntax, List<Grammar.Range> omitted) {
      this(syntax, omitted, new ArrayList<>());
      collect(syntax, unread);
    }

    private static void collect(Syntax node, List<Grammar.Range> errors) {
      if (node.is("ERROR")) {
        errors.add(new Grammar.Range(node.start(), node.end()));
      } else {
        node.children().forEach(child -> collect(child, errors));
      }
    }
  }

  /** Where the script cannot be parsed, the leaves to blame are respelt, or else left out. */
  static Parsed parse(String script, String masked, List<Grammar.Range> leaves) {
    try (TSParser parser = new TSParser()) {
      parser.setLanguage(BASH);
      try (TSTree tree = parser.parseString(null, masked)) {
        if (!tree.getRootNode().hasError()) {
          return new Parsed(copy(tree, script), List.of());
        }
      }
      StringBuilder text = new StringBuilder(masked);
      List<Grammar.Range> omitted = new ArrayList<>();
      for (Grammar.Range leaf : leaves) {
        String command = text.substring(leaf.start(), leaf.end());
        if (!HERE_DOCUMENT.matcher(command).find() && !isParsable(parser, command)) {
          String simpler = Respelling.of(command);
          if (!isParsable(parser, simpler)) {
            simpler = "x".repeat(command.length());
            omitted.add(leaf);
          }
          text.replace(leaf.start(), leaf.end(), simpler);
        }
      }
      try (TSTree tree = parser.parseString(null, text.toString())) {
        return new Parsed(copy(tree, script), omitted);
      }
    }
  }

  private static boolean isParsable(TSParser parser, String command) {
    try (TSTree tree = parser.parseString(null, command + "\n")) {
      return !tree.getRootNode().hasError();
    }
  }

  /** Whether Go template actions decide which parts of the text there will be. */
  static boolean hasTemplateControl(String script) {
    return TEMPLATE_CONTROL.matcher(script).find();
  }

  /**
   * Masks Go template actions, and every character beyond ASCII so that tree-sitter's byte offsets
   * are string indexes. The length stays the same.
   */
  static String masked(String script) {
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

  private static Syntax copy(TSTree tree, String script) {
    try (TSTreeCursor cursor = new TSTreeCursor(tree.getRootNode())) {
      return copy(cursor, script, 0);
    }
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
