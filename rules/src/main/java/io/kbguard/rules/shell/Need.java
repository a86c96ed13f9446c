package io.kbguard.rules.shell;

import io.kbguard.rules.shell.Step.Demand;

/**
 * The exit status that a statement must have for its script to get on.
 *
 * @param demand what happens otherwise
 * @param success whether the needed status is zero
 */
record Need(Demand demand, boolean success) {
  static final Need NONE = new Need(Demand.NONE, true);

  static Need success(Demand demand) {
    return new Need(demand, true);
  }

  Need negated() {
    return new Need(demand, !success);
  }

  boolean isNone() {
    return demand == Demand.NONE;
  }

  /** Returns what a failure of the statement leads to. */
  Demand onFailure() {
    return success ? demand : Demand.NONE;
  }

  Need or(Need other) {
    return isNone() ? other : this;
  }
}
