package io.kbguard.rules.shell;

import io.kbguard.rules.tree.Place;

/** The use of a variable that neither the environment nor any of the traced scripts sets. */
public record Read(String name, Use use, Place place, Reach reach) {
  /** What becomes of the script without the variable. */
  public enum Use {
    /** It has a default, or tests for it. */
    OPTIONAL,
    /** It goes on with empty text. */
    PLAIN,
    /** It aborts, under {@code set -u}. */
    STRICT,
    /** It says that it needs the variable, and fails. */
    REQUIRED
  }

  /** Whether the script stops here. */
  public boolean aborts() {
    return use == Use.STRICT || use == Use.REQUIRED;
  }
}
