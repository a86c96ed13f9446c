package io.kbguard.rules.shell;

import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.tree.Node;

/**
 * Where in a script the tracer stands, and what leaving that place leads to.
 *
 * @param script the string that holds the script
 * @param onExit what follows from {@code exit 1}
 * @param onReturn what follows from {@code return 1}
 * @param withoutEscape what follows unless a {@code break} or an early success is reached
 * @param tested whether the status is being tested, which suspends {@code set -e}
 * @param detached whether this runs in the background
 * @param reach the chance that a new pod gets here
 */
record Frame(
    Node script,
    Demand onExit,
    Demand onReturn,
    Demand withoutEscape,
    boolean tested,
    boolean detached,
    Chance reach) {
  /** Starts a process whose failure matters. */
  static Frame of(Node script) {
    return new Frame(script, Demand.FAILS, Demand.FAILS, Demand.NONE, false, false, Chance.ALWAYS);
  }

  Frame testing() {
    return new Frame(script, onExit, onReturn, withoutEscape, true, detached, reach);
  }

  Frame inBackground() {
    return new Frame(script, Demand.NONE, Demand.NONE, Demand.NONE, tested, true, reach);
  }

  Frame unlessEscaped(Demand demand) {
    return new Frame(script, onExit, onReturn, demand, tested, detached, reach);
  }

  /** Enters a branch. */
  Frame given(Chance chance) {
    return new Frame(script, onExit, onReturn, withoutEscape, tested, detached, reach.and(chance));
  }

  /** Enters a function or a sourced file. */
  Frame calling(Node callee, Need need) {
    return new Frame(callee, onExit, need.onFailure(), Demand.NONE, tested, detached, reach);
  }

  /** Enters another process. */
  Frame spawning(Node callee, Need need) {
    Demand onFailure = need.onFailure();
    return new Frame(callee, onFailure, onFailure, Demand.NONE, false, detached, reach);
  }

  /** Returns what the failure of a command in this place means for a new pod. */
  Demand demand(Need need) {
    if (reach == Chance.NEVER) {
      return Demand.SKIPPED;
    }
    if (detached) {
      return Demand.DETACHED;
    }
    return reach == Chance.UNLIKELY ? Demand.NONE : need.onFailure();
  }

  /** Returns what follows for the script when statements end in this way. */
  Demand after(Outcome outcome) {
    return switch (outcome) {
      case ABORTS -> onExit;
      case FAILS -> onReturn;
      case RETRIES -> withoutEscape;
      case ESCAPES, CONTINUES -> Demand.NONE;
    };
  }

  /** Returns what a condition needs, given how its two branches end. */
  Need choosing(Outcome ifTrue, Outcome ifFalse) {
    return Need.success(after(ifFalse))
        .or(Need.success(after(ifTrue)).negated())
        .or(ifTrue == Outcome.ESCAPES ? Need.success(withoutEscape) : Need.NONE)
        .or(ifFalse == Outcome.ESCAPES ? Need.success(withoutEscape).negated() : Need.NONE);
  }
}
