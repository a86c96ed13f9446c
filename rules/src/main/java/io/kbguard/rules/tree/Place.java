package io.kbguard.rules.tree;

/**
 * What a finding points at: a node's key, its value, or a part of its text.
 *
 * @param start the offset into the node's text, for {@link Part#TEXT}
 * @param end the offset after the last character, for {@link Part#TEXT}
 */
public record Place(Node node, Part part, int start, int end) {
  /** The part of a node that is meant. */
  public enum Part {
    KEY,
    VALUE,
    TEXT
  }

  /** Points at a scalar's value, or at the key of anything else. */
  public static Place of(Node node) {
    return node.hasText() ? new Place(node, Part.VALUE, 0, 0) : key(node);
  }

  public static Place key(Node node) {
    return new Place(node, Part.KEY, 0, 0);
  }

  /** Points into a script or a file that a string holds. */
  public static Place inText(Node node, int start, int end) {
    return new Place(node, Part.TEXT, start, end);
  }
}
