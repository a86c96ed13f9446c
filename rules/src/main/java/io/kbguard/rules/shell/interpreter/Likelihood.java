package io.kbguard.rules.shell.interpreter;

/** How a condition turns out in a pod that a scale-out has just added. */
enum Likelihood {
  NEVER,
  /** It holds in pod 0 alone. */
  FIRST_POD,
  /** It holds only where the pod has a past: a file exists, or a search finds the pod's name. */
  UNLIKELY,
  OPEN,
  LIKELY,
  /** It holds in every pod but pod 0. */
  LATER_PODS,
  ALWAYS;

  static Likelihood of(boolean certain) {
    return certain ? ALWAYS : NEVER;
  }

  Likelihood negated() {
    return switch (this) {
      case NEVER -> ALWAYS;
      case FIRST_POD -> LATER_PODS;
      case UNLIKELY -> LIKELY;
      case OPEN -> OPEN;
      case LIKELY -> UNLIKELY;
      case LATER_PODS -> FIRST_POD;
      case ALWAYS -> NEVER;
    };
  }

  boolean failsOnNewPod() {
    return compareTo(FIRST_POD) <= 0;
  }

  boolean holdsOnNewPod() {
    return compareTo(LATER_PODS) >= 0;
  }

  Likelihood and(Likelihood other) {
    return compareTo(other) <= 0 ? this : other;
  }

  Likelihood or(Likelihood other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
