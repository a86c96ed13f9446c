package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.Reachability;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Where in a script the tracer stands, and what leaving that place leads to.
 *
 * @param script the string that holds the script
 * @param onExit what follows from {@code exit 1}
 * @param onReturn what follows from {@code return 1}
 * @param withoutEscape what follows unless a {@code break} or an early success is reached
 * @param tested whether the status is being tested, which suspends {@code set -e}
 * @param detached whether this runs in the background
 * @param reachability the likelihood that a new pod gets here
 * @param guards the open conditions on the way here
 * @param mayReturn whether this is a function or a sourced file
 */
record StackFrame(
    Node script,
    FailureEffect onExit,
    FailureEffect onReturn,
    FailureEffect withoutEscape,
    boolean tested,
    boolean detached,
    Likelihood reachability,
    List<Reachability.BranchCondition> guards,
    boolean mayReturn) {
  private static final int MAX_GUARDS = 60;

  /** Starts a process whose failure matters. */
  static StackFrame of(Node script) {
    return new StackFrame(
        script,
        FailureEffect.FAILS,
        FailureEffect.FAILS,
        FailureEffect.NONE,
        false,
        false,
        Likelihood.ALWAYS,
        List.of(),
        false);
  }

  StackFrame testing() {
    return new StackFrame(
        script, onExit, onReturn, withoutEscape, true, detached, reachability, guards, mayReturn);
  }

  StackFrame inBackground() {
    return new StackFrame(
        script,
        FailureEffect.NONE,
        FailureEffect.NONE,
        FailureEffect.NONE,
        tested,
        true,
        reachability,
        guards,
        mayReturn);
  }

  StackFrame unlessEscaped(FailureEffect failureEffect) {
    return new StackFrame(
        script, onExit, onReturn, failureEffect, tested, detached, reachability, guards, mayReturn);
  }

  /** Goes on where a new pod gets only with this likelihood. */
  StackFrame given(Likelihood likelihood) {
    return reachability.and(likelihood) == reachability ? this : given(likelihood, guards);
  }

  /** Enters the branch that is taken, with this likelihood, when a test has this result. */
  StackFrame given(Likelihood likelihood, String test, boolean holds) {
    if (likelihood == Likelihood.ALWAYS || guards.size() >= MAX_GUARDS) {
      return given(likelihood);
    }
    Reachability.BranchCondition[] all =
        guards.toArray(new Reachability.BranchCondition[guards.size() + 1]);
    all[guards.size()] = new Reachability.BranchCondition(WordExpansion.bounded(test), holds);
    return given(likelihood, Collections.unmodifiableList(Arrays.asList(all)));
  }

  private StackFrame given(Likelihood likelihood, List<Reachability.BranchCondition> all) {
    return new StackFrame(
        script,
        onExit,
        onReturn,
        withoutEscape,
        tested,
        detached,
        reachability.and(likelihood),
        all,
        mayReturn);
  }

  /** Enters a function or a sourced file. */
  StackFrame calling(Node callee, RequiredStatus need) {
    return new StackFrame(
        callee,
        onExit,
        need.onFailure(),
        FailureEffect.NONE,
        tested,
        detached,
        reachability,
        guards,
        true);
  }

  /** Enters another process. */
  StackFrame spawning(Node callee, RequiredStatus need) {
    FailureEffect onFailure = need.onFailure();
    return new StackFrame(
        callee,
        onFailure,
        onFailure,
        FailureEffect.NONE,
        false,
        detached,
        reachability,
        guards,
        false);
  }

  Reachability here() {
    return new Reachability(reachability != Likelihood.NEVER, guards);
  }

  Place place(SyntaxNode node) {
    return Place.inText(script, node.start(), node.end());
  }

  /** Returns what the failure of a command in this place means for a new pod. */
  FailureEffect failureEffect(RequiredStatus need) {
    if (reachability.failsOnNewPod()) {
      return FailureEffect.SKIPPED;
    }
    if (detached) {
      return FailureEffect.DETACHED;
    }
    return reachability == Likelihood.UNLIKELY ? FailureEffect.NONE : need.onFailure();
  }

  /** Returns what follows for the script when statements end in this way. */
  FailureEffect after(StatementOutcome outcome) {
    return switch (outcome) {
      case ABORTS -> onExit;
      case FAILS -> onReturn;
      case RETRIES -> withoutEscape;
      case ESCAPES, CONTINUES -> FailureEffect.NONE;
    };
  }

  /** Returns what a condition needs, given how its two branches end. */
  RequiredStatus choosing(StatementOutcome ifTrue, StatementOutcome ifFalse) {
    return RequiredStatus.success(after(ifFalse))
        .or(RequiredStatus.success(after(ifTrue)).negated())
        .or(
            ifTrue == StatementOutcome.ESCAPES
                ? RequiredStatus.success(withoutEscape)
                : RequiredStatus.NONE)
        .or(
            ifFalse == StatementOutcome.ESCAPES
                ? RequiredStatus.success(withoutEscape).negated()
                : RequiredStatus.NONE);
  }
}
