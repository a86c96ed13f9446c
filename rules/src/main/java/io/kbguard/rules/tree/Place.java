package io.kbguard.rules.tree;

/**
 * What a finding points at: a node's key, its value, or a part of its text.
 *
 * @param start the offset into the node's text, for {@link Portion#TEXT}
 * @param end the offset after the last character, for {@link Portion#TEXT}
 */
public record Place(Node node, Portion part, int start, int end) {
  /** The part of a node that is meant. */
  public enum Portion {
    KEY,
    VALUE,
    TEXT
  }

  /** Points at a scalar's value, or at the key of anything else. */
  public static Place of(Node node) {
    return node.hasText() ? new Place(node, Portion.VALUE, 0, 0) : key(node);
  }

  public static Place key(Node node) {
    return new Place(node, Portion.KEY, 0, 0);
  }

  /** Points into a script or a file that a string holds. */
  public static Place inText(Node node, int start, int end) {
    return new Place(node, Portion.TEXT, start, end);
  }
}
