package io.kbguard.rules;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The one edit that certainly cures a finding, made to the key or the scalar at its place.
 *
 * @param from the key or the scalar as it is written, without quotes
 * @param to the new spelling
 */
public record Fix(Edit edit, String from, String to) {
  /** What is done to the text. */
  public enum Edit {
    /** Replaces it, and keeps any quotes. */
    RESPELL,
    QUOTE,
    UNQUOTE,
    /** Removes its line, which repeats an earlier one. */
    REMOVE_REPEAT
  }

  public String title() {
    return "change it to `" + to + "`";
  }

  public boolean isSafe() {
    return true;
  }

  public static Fix of(Edit edit, String text) {
    return new Fix(edit, text, text);
  }

  /**
   * Returns the respelling of a word that differs from just one of a closed set in case, in
   * separators, or by a single slip.
   */
  public static Optional<Fix> spelling(String word, Collection<String> known) {
    List<String> near = known.stream().filter(each -> NameHints.isSlip(word, each)).toList();
    return near.size() == 1
        ? Optional.of(new Fix(Edit.RESPELL, word, near.get(0)))
        : Optional.empty();
  }
}
