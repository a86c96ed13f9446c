package io.kbguard.rules.shell;

/** How a condition turns out in a pod that a scale-out has just added. */
enum Chance {
  NEVER,
  /** It holds only where the pod has a past: a file exists, or a search finds the pod's name. */
  UNLIKELY,
  OPEN,
  LIKELY,
  ALWAYS;

  static Chance of(boolean certain) {
    return certain ? ALWAYS : NEVER;
  }

  Chance negated() {
    return switch (this) {
      case NEVER -> ALWAYS;
      case UNLIKELY -> LIKELY;
      case OPEN -> OPEN;
      case LIKELY -> UNLIKELY;
      case ALWAYS -> NEVER;
    };
  }

  Chance and(Chance other) {
    return compareTo(other) <= 0 ? this : other;
  }

  Chance or(Chance other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
