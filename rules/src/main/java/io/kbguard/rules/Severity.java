package io.kbguard.rules;

import java.util.Locale;

/** How sure a finding is. The order is from the least to the most severe. */
public enum Severity {
  /** Worth knowing, or not checked. */
  NOTE,
  /** It will probably break. */
  WARNING,
  /** It will break. */
  ERROR;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
