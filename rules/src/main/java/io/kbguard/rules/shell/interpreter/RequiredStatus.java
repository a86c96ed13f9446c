package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;

/**
 * The exit status that a statement must have for its script to get on.
 *
 * @param failureEffect what happens otherwise
 * @param success whether the needed status is zero
 */
record RequiredStatus(FailureEffect failureEffect, boolean success) {
  static final RequiredStatus NONE = new RequiredStatus(FailureEffect.NONE, true);

  static RequiredStatus success(FailureEffect failureEffect) {
    return new RequiredStatus(failureEffect, true);
  }

  RequiredStatus negated() {
    return new RequiredStatus(failureEffect, !success);
  }

  boolean isNone() {
    return failureEffect == FailureEffect.NONE;
  }

  /** Returns what a failure of the statement leads to. */
  FailureEffect onFailure() {
    return success ? failureEffect : FailureEffect.NONE;
  }

  RequiredStatus or(RequiredStatus other) {
    return isNone() ? other : this;
  }
}
