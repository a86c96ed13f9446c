package io.kbguard.rules.cue;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.stream.Stream;

/**
 * A node of a CUE text.
 *
 * @param text a name, a label, a literal's value or a bound's operator
 */
public record CueValue(Form form, String text, List<CueValue> parts, int start, int end) {
  /** What a node is, and which parts it has. */
  public enum Form {
    /** Fields, and the values that it embeds. */
    STRUCT,
    /** A label and its one value. */
    FIELD,
    /** A field whose label is a pattern. The text is its alias, and the parts are both sides. */
    PATTERN,
    /** Alternatives. */
    OR,
    /** Constraints that must all hold. */
    AND,
    /** An operator such as {@code >=}, and its operand. */
    BOUND,
    NAME,
    STRING,
    NUMBER,
    /** What kbguard does not evaluate, with the values that stand in it. */
    OTHER
  }

  boolean is(Form wanted) {
    return form == wanted;
  }

  /** Returns this node and all below it. */
  Stream<CueValue> all() {
    return Stream.concat(Stream.of(this), parts.stream().flatMap(CueValue::all));
  }

  public Place placeIn(Node holder) {
    return Place.inText(holder, start, end);
  }
}
