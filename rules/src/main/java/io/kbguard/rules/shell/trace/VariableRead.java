package io.kbguard.rules.shell.trace;

import io.kbguard.rules.tree.Place;

/** The use of a variable that neither the environment nor any of the traced scripts sets. */
public record VariableRead(String name, WhenUnset use, Place place, Reachability reachability) {
  /** What becomes of the script without the variable. */
  public enum WhenUnset {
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
    return use == WhenUnset.STRICT || use == WhenUnset.REQUIRED;
  }
}
