package io.kbguard.rules.format;

import io.kbguard.rules.tree.Node;
import java.util.Optional;

/** A text of kbguard's own, such as a setting or a waiver, that does not have the right form. */
public final class FormatException extends Exception {
  private static final long serialVersionUID = 1L;

  public FormatException(String problem) {
    super(problem);
  }

  /** Starts the message with the line of a node. */
  public FormatException(Node at, String problem) {
    this(lineOf(Optional.of(at)) + problem);
  }

  private static String lineOf(Optional<Node> node) {
    return node.map(
            at -> {
              int line = at.keySpan().line() > 0 ? at.keySpan().line() : at.span().line();
              return line > 0 ? "line " + line + ": " : lineOf(at.parent());
            })
        .orElse("");
  }
}
