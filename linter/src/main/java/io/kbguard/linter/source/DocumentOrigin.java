package io.kbguard.linter.source;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;

/** Where a document came from. */
public interface DocumentOrigin {
  /** Returns the place in the user's files that stands for a place in the document. */
  Location locate(Place place);

  /** Returns the node itself, or its closest ancestor that has a position. */
  static Node written(Node node) {
    return node.span().line() > 0 || node.parent().isEmpty() ? node : written(node.parent().get());
  }
}
