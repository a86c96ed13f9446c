package io.kbguard.rules;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.Collection;
import java.util.Optional;

/**
 * An edit that cures a finding, told in terms of the rendered object. The linter works out whether
 * the source can take it.
 *
 * @param title an imperative phrase, as for an editor's menu
 * @param isSafe whether it is right whatever the author meant; if not, a person should review it
 * @param from the text that the edit expects, without quotes
 * @param to the text that it writes
 * @param otherwise the fix to make where the source cannot take this one
 */
public record Fix(
    String title,
    boolean isSafe,
    Place place,
    Edit edit,
    String from,
    String to,
    Optional<Fix> otherwise) {
  /** What is done at the place. */
  public enum Edit {
    /** Replaces a key or a scalar, and keeps any quotes. */
    RESPELL,
    QUOTE,
    UNQUOTE,
    /** Replaces a word of a command or a script, or the last part of a path there. */
    REPLACE_WORD,
    /** Gives a field another scalar. */
    SET,
    /** Adds an entry beside a field. Its lines are indented as if it stood at the top level. */
    ADD_BESIDE,
    /** Adds an entry to the mapping that a field holds. */
    ADD_WITHIN,
    /** Gives a script a new first line. */
    PREPEND_LINE,
    /** Removes a field that holds a scalar. */
    REMOVE,
    /** Removes a line that repeats an earlier one. */
    REMOVE_REPEAT,
    /** Leaves a field out whenever it would be null. */
    OMIT_NULL,
    /** Moves a scalar field into a new mapping. {@code to} is {@code mapping.key}. */
    NEST,
    /** Moves a field out of the one that {@code to} names, to stand beside that. */
    OUTDENT,
    /** Raises the chart's version, if the name in {@code from} is made of it. */
    RAISE_CHART_VERSION
  }

  /** Returns an unsafe edit of a field. */
  public static Fix ofField(String title, Node field, Edit edit, String to) {
    return new Fix(title, false, Place.key(field), edit, field.key(), to, Optional.empty());
  }

  /** Returns an unsafe edit of a scalar. */
  public static Fix ofValue(String title, Node scalar, Edit edit, String to) {
    return new Fix(title, false, Place.of(scalar), edit, scalar.text(), to, Optional.empty());
  }

  /** Returns an unsafe replacement of a word in a command or a script. */
  public static Fix ofWord(Place place, String from, String to) {
    return new Fix(changing(from, to), false, place, Edit.REPLACE_WORD, from, to, Optional.empty());
  }

  /** Returns the unsafe replacement of a scalar. */
  public static Fix replacing(Node scalar, String to) {
    return ofValue(changing(scalar.text(), to), scalar, Edit.RESPELL, to);
  }

  /** Returns the unsafe replacement of a field's key. */
  public static Fix renaming(Node field, String to) {
    return ofField("Rename `%s` to `%s`".formatted(field.key(), to), field, Edit.RESPELL, to);
  }

  /** Returns the unsafe removal of a field. */
  public static Fix removing(Node field) {
    return ofField("Remove `" + field.key() + "`", field, Edit.REMOVE, "");
  }

  /** Returns the safe respelling of a scalar that is a slip for one word of a closed set. */
  public static Optional<Fix> spelling(Node scalar, Collection<String> words) {
    return NameHints.slipFor(scalar.text(), words)
        .map(word -> replacing(scalar, word).safeIf(true));
  }

  /** Returns the unsafe respelling of a reference that is near to just one name. */
  public static Optional<Fix> reference(Node scalar, Collection<String> names) {
    return NameHints.onlyNear(scalar.text(), names).map(name -> replacing(scalar, name));
  }

  public Fix safeIf(boolean certain) {
    return new Fix(title, certain, place, edit, from, to, otherwise);
  }

  public Fix orElse(Fix other) {
    return new Fix(title, isSafe, place, edit, from, to, Optional.of(other));
  }

  private static String changing(String from, String to) {
    return "Change `%s` to `%s`".formatted(from, to);
  }
}
