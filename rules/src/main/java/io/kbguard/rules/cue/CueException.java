package io.kbguard.rules.cue;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;

/** A place at which a CUE text cannot be read. */
public final class CueException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int start;
  private final int end;
  private final boolean invalid;

  private CueException(String message, int start, int end, boolean invalid) {
    super(message, null, false, false);
    this.start = start;
    this.end = end;
    this.invalid = invalid;
  }

  static CueException invalid(String message, int start, int end) {
    return new CueException(message, start, end, true);
  }

  static CueException unsupported(String construct, int start, int end) {
    return new CueException("kbguard does not read " + construct, start, end, false);
  }

  /** Whether CUE refuses the text too. If not, it uses more of the language than kbguard reads. */
  public boolean isInvalid() {
    return invalid;
  }

  public Place placeIn(Node text) {
    return Place.inText(text, start, end);
  }
}
