package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.shell.syntax.SyntaxNode;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import io.kbguard.rules.shell.trace.VariableRead;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Walks the statements of one shell, and works out the status that each must have. */
final class ControlFlow {
  private static final Set<SyntaxNode.Type> ENDED_BY_ERREXIT =
      EnumSet.of(
          SyntaxNode.Type.COMMAND,
          SyntaxNode.Type.PIPELINE,
          SyntaxNode.Type.REDIRECTED,
          SyntaxNode.Type.TEST,
          SyntaxNode.Type.SUBSHELL,
          SyntaxNode.Type.ASSIGNMENT);
  private static final Set<SyntaxNode.Type> LOOPS =
      EnumSet.of(
          SyntaxNode.Type.WHILE,
          SyntaxNode.Type.UNTIL,
          SyntaxNode.Type.FOR,
          SyntaxNode.Type.COUNTING_FOR);
  private static final Pattern PASSES_STATUS = Pattern.compile("(exit|return)( \"?\\$\\?\"?)?");

  private final Tracer tracer;
  private final ShellState shell;
  private final Conditions conditions;

  ControlFlow(Tracer tracer, ShellState shell) {
    this.tracer = tracer;
    this.shell = shell;
    this.conditions = new Conditions(shell);
  }

  void run(SyntaxNode node, StackFrame frame, RequiredStatus need) {
    run(node, Redirections.NONE, frame, need);
  }

  /** Returns text that stands for the statement's output. */
  private String run(
      SyntaxNode node, Redirections redirections, StackFrame frame, RequiredStatus need) {
    if (!tracer.descend(node, frame)) {
      return "";
    }
    String output = dispatch(node, redirections, frame, need);
    tracer.ascend();
    return output;
  }

  private String dispatch(
      SyntaxNode node, Redirections redirections, StackFrame frame, RequiredStatus need) {
    switch (node.type()) {
      case COMMAND -> {
        Redirections own = redirected(node, redirections, frame);
        return tracer.log().redirected(node, () -> tracer.command(node, own, shell, frame, need));
      }
      case REDIRECTED -> {
        Redirections own = redirected(node, redirections, frame);
        return tracer.log().redirected(node, () -> run(node.part(0), own, frame, need));
      }
      case PIPELINE -> {
        return pipeline(node, redirections, frame, need);
      }
      case BLOCK -> sequence(node.parts(), redirections, frame, need);
      case SUBSHELL ->
          shell.maybe(
              Likelihood.NEVER,
              node.parts(),
              () -> sequence(node.parts(), redirections, frame, need));
      case BACKGROUND -> run(node.part(0), redirections, frame.inBackground(), RequiredStatus.NONE);
      case AND, OR -> list(node, redirections, frame, need);
      case NOT -> run(node.part(0), redirections, frame.testing(), need.negated());
      case TEST -> {
        String test = tracer.expand(node, shell, frame);
        tracer.log().expanded(test, node, shell, frame);
        tracer.test(test, node, frame, need);
      }
      case IF -> branch(node.parts(), frame, need);
      case WHILE, UNTIL, FOR, COUNTING_FOR -> loop(node, List.of(), redirections, frame);
      case CASE -> pick(node, frame, need);
      case FUNCTION -> shell.define(node, frame.script());
      case ASSIGNMENT -> assign(node, frame, need);
      case DECLARATION -> declare(node, frame);
      default -> node.parts().forEach(part -> run(part, frame, RequiredStatus.NONE));
    }
    return "";
  }

  private void sequence(
      List<SyntaxNode> statements,
      Redirections redirections,
      StackFrame frame,
      RequiredStatus need) {
    // Where the end is a failure, a lone early success is the only way to get on.
    FailureEffect atEnd = frame.after(shell.outcome(statements));
    long escapes = 0;
    for (int i = 0; atEnd != FailureEffect.NONE && i < statements.size(); i++) {
      escapes += Loops.escapes(statements.get(i), shell);
    }
    StackFrame reached = frame;
    for (int i = 0; i < statements.size(); i++) {
      SyntaxNode statement = statements.get(i);
      List<SyntaxNode> next =
          i + 1 < statements.size() ? List.of(statements.get(i + 1)) : List.of();
      StackFrame inner =
          atEnd == FailureEffect.NONE
              ? reached
              : reached.unlessEscaped(escapes == 1 ? atEnd : FailureEffect.NONE);
      boolean isGuard = isGuard(statement);
      Likelihood leaves = isGuard ? chanceOfEscape(statement) : Likelihood.OPEN;
      String test = isGuard ? conditions.text(Conditions.first(statement)) : "";
      if (LOOPS.contains(statement.type())) {
        loop(statement, next, redirections, inner);
      } else {
        run(statement, redirections, inner, needOf(statement, next, frame, need));
      }
      escapes -= leaves.failsOnNewPod() ? 1 : 0;
      if (isGuard && leaves != Likelihood.NEVER) {
        // An escape that is merely possible leaves the rest as likely for a new pod as it was.
        Likelihood stays =
            leaves.compareTo(Likelihood.OPEN) > 0 ? leaves.negated() : Likelihood.LATER_PODS;
        reached = reached.given(stays, test, statement.is(SyntaxNode.Type.OR));
      }
    }
  }

  private RequiredStatus needOf(
      SyntaxNode statement, List<SyntaxNode> next, StackFrame frame, RequiredStatus ofSequence) {
    boolean decides = next.isEmpty() || passesStatus(next.get(0));
    boolean fatal = shell.errexit && !frame.tested() && ENDED_BY_ERREXIT.contains(statement.type());
    return (decides ? ofSequence : RequiredStatus.NONE)
        .or(fatal ? RequiredStatus.success(frame.onExit()) : RequiredStatus.NONE);
  }

  private static boolean passesStatus(SyntaxNode statement) {
    return (statement.startsWith("exit") || statement.startsWith("return"))
        && PASSES_STATUS.matcher(statement.text()).matches();
  }

  /** Whether the statement may end its block early, as {@code [ -f x ] || exit 0} does. */
  private boolean isGuard(SyntaxNode statement) {
    return (statement.isList()
            || (statement.is(SyntaxNode.Type.IF) && statement.parts().size() == 2))
        && shell.outcome(statement.parts()) == StatementOutcome.ESCAPES;
  }

  private Likelihood chanceOfEscape(SyntaxNode statement) {
    Likelihood holds = conditions.of(Conditions.first(statement));
    return statement.is(SyntaxNode.Type.OR) ? holds.negated() : holds;
  }

  private void list(
      SyntaxNode list, Redirections redirections, StackFrame frame, RequiredStatus need) {
    SyntaxNode first = list.part(0);
    List<SyntaxNode> second = List.of(list.part(1));
    boolean and = list.is(SyntaxNode.Type.AND);
    StatementOutcome right =
        and ? shell.outcome(second) : StatementOutcome.afterFailure(list.part(1), shell.functions);
    RequiredStatus left =
        and
            ? frame.choosing(right, StatementOutcome.CONTINUES)
            : frame.choosing(StatementOutcome.CONTINUES, right);
    // "a && b" succeeds, and "a || b" fails, only if both parts do.
    boolean needsBoth = and == need.success() && !need.isNone();
    require(first, and, second, frame);
    run(first, frame.testing(), left.or(needsBoth ? need : RequiredStatus.NONE));
    Likelihood holds = conditions.of(first);
    Likelihood runs = and ? holds : holds.negated();
    // If a new pod cannot get by on the left, all depends on the right.
    boolean decides = needsBoth || runs.holdsOnNewPod();
    // In a chain of commands that must all succeed, the left one is no condition.
    boolean chained =
        and && !first.is(SyntaxNode.Type.TEST) && needsBoth && runs == Likelihood.OPEN;
    StackFrame inner =
        chained
            ? frame.given(runs)
            : frame.given(
                needsBoth && runs != Likelihood.NEVER ? runs.or(Likelihood.OPEN) : runs,
                conditions.text(first),
                and);
    shell.under(
        and ? tracer.lastCommand() : "",
        () ->
            shell.maybe(
                runs,
                second,
                () ->
                    run(list.part(1), redirections, inner, decides ? need : RequiredStatus.NONE)));
  }

  /** Notes the variables without which a condition has a result that ends in a failure. */
  private void require(
      SyntaxNode condition, boolean result, List<SyntaxNode> then, StackFrame frame) {
    StatementOutcome outcome = shell.outcome(then);
    // A bare "return 1" is how a predicate says no.
    boolean complains =
        outcome == StatementOutcome.FAILS
            && frame.onReturn().blocks()
            && !then.get(0).startsWith("return");
    if ((outcome == StatementOutcome.ABORTS || complains) && shell.isSureOf(condition)) {
      conditions
          .decidedByEmpty(condition, result)
          .forEach(name -> tracer.read(name, VariableRead.WhenUnset.REQUIRED, condition, frame));
    }
  }

  private String pipeline(
      SyntaxNode pipeline, Redirections redirections, StackFrame frame, RequiredStatus need) {
    List<SyntaxNode> parts = pipeline.parts();
    String flow = redirections.input();
    List<TraceStep> stages = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      boolean last = i == parts.size() - 1;
      SyntaxNode part = parts.get(i);
      Redirections own = new Redirections(flow, last ? redirections.writes() : List.of());
      Supplier<String> stage =
          () ->
              run(
                  part,
                  own,
                  frame,
                  last || (shell.pipefail && need.success()) ? need : RequiredStatus.NONE);
      flow = last ? stage.get() : tracer.log().diverted(stage);
      tracer.lost().latest().forEach(stages::add);
    }
    if (!shell.pipefail) {
      tracer.lost().pipeline(stages);
    }
    return flow;
  }

  /** Takes the blocks of an {@code if}, or those from an {@code elif} on. */
  private void branch(List<SyntaxNode> blocks, StackFrame frame, RequiredStatus need) {
    List<SyntaxNode> tests = blocks.get(0).parts();
    List<SyntaxNode> body = blocks.get(1).parts();
    List<SyntaxNode> orElse = blocks.size() == 3 ? blocks.get(2).parts() : List.of();
    StatementOutcome ifFalse = shell.outcome(orElse);
    Likelihood holds = tests.size() == 1 ? conditions.of(tests.get(0)) : Likelihood.OPEN;
    String test = conditions.text(tests, "; ");
    if (tests.size() == 1) {
      require(tests.get(0), true, body, frame);
      require(tests.get(0), false, orElse, frame);
    }
    sequence(
        tests, Redirections.NONE, frame.testing(), frame.choosing(shell.outcome(body), ifFalse));
    shell.under(
        blocks.get(0).last().is(SyntaxNode.Type.NOT) ? "" : tracer.lastCommand(),
        () ->
            shell.maybe(
                holds,
                body,
                () -> sequence(body, Redirections.NONE, frame.given(holds, test, true), need)));
    if (blocks.size() == 3) {
      shell.maybe(
          holds.negated(),
          orElse,
          () -> run(blocks.get(2), frame.given(holds.negated(), test, false), need));
    } else if (blocks.size() > 3 && tracer.descend(blocks.get(2), frame)) {
      shell.maybe(
          holds.negated(),
          List.of(),
          () ->
              branch(
                  blocks.subList(2, blocks.size()),
                  frame.given(holds.negated(), test, false),
                  need));
      tracer.ascend();
    }
  }

  private void pick(SyntaxNode statement, StackFrame frame, RequiredStatus need) {
    SyntaxNode word = statement.part(0);
    String value = tracer.expand(word, shell, frame);
    int items = statement.parts().size() - 1;
    Likelihood unmatched = Likelihood.ALWAYS;
    for (int i = 1; i <= items; i++) {
      SyntaxNode item = statement.part(i);
      List<SyntaxNode> patterns = item.parts().subList(0, item.parts().size() - 1);
      String glob = conditions.text(patterns, "|");
      String test = "[[ " + value + " == " + glob + " ]]";
      tracer.probe(test);
      // With one pattern and perhaps a default, the statement is an "if".
      if (i == 1 && items <= 2) {
        StatementOutcome otherwise =
            items == 2 ? shell.outcome(statement.last().parts()) : StatementOutcome.CONTINUES;
        tracer.test(test, word, frame, frame.choosing(shell.outcome(item.parts()), otherwise));
      }
      boolean sure = shell.isSureOf(word) && patterns.stream().allMatch(shell::isSureOf);
      Likelihood matches = Conditions.ofMatch(value, glob, sure);
      StackFrame inner = frame.given(unmatched.and(matches), test, !glob.equals("*"));
      shell.maybe(
          unmatched.and(matches),
          item.last().parts(),
          () -> sequence(item.last().parts(), Redirections.NONE, inner, need));
      unmatched = unmatched.and(matches.negated());
    }
  }

  private void loop(
      SyntaxNode loop, List<SyntaxNode> next, Redirections redirections, StackFrame frame) {
    shell.forgetAssignedIn(loop);
    StringJoiner values = new StringJoiner(" ");
    if (loop.is(SyntaxNode.Type.FOR)) {
      for (int i = 1; i < loop.parts().size() - 1; i++) {
        values.add(tracer.expand(loop.part(i), shell, frame));
      }
      shell.assign(loop.part(0).text(), "$(" + values + ")", false);
    }
    StackFrame inner =
        frame
            .given(Likelihood.OPEN, values.toString(), true)
            .unlessEscaped(Loops.withoutEscape(loop, next, shell, frame));
    run(loop.last(), redirections, inner, RequiredStatus.NONE);
    if (loop.is(SyntaxNode.Type.WHILE) || loop.is(SyntaxNode.Type.UNTIL)) {
      // The test comes last, so that it sees what the body has assigned.
      RequiredStatus toLeave =
          Loops.escapes(loop, shell) == 0
              ? new RequiredStatus(FailureEffect.WAITS, loop.is(SyntaxNode.Type.UNTIL))
              : RequiredStatus.NONE;
      sequence(
          loop.part(0).parts(),
          Redirections.NONE,
          frame.testing().unlessEscaped(FailureEffect.NONE),
          toLeave);
    }
  }

  private void declare(SyntaxNode declaration, StackFrame frame) {
    for (int i = 1; i < declaration.parts().size(); i++) {
      SyntaxNode part = declaration.part(i);
      run(part, frame, RequiredStatus.NONE);
      if (declaration.startsWith("export") || declaration.startsWith("declare -x")) {
        String name = (part.is(SyntaxNode.Type.ASSIGNMENT) ? part.part(0) : part).text();
        tracer.export(name, shell.variables.getOrDefault(name, ""), frame);
      }
      // As in: export "NAME=value"
      if (part.is(SyntaxNode.Type.DOUBLE_QUOTED)) {
        tracer.define(tracer.expand(part, shell, frame));
      }
    }
  }

  private void assign(SyntaxNode assignment, StackFrame frame, RequiredStatus need) {
    String name = assignment.part(0).text();
    boolean empty = assignment.parts().size() == 1;
    String value = empty ? "" : tracer.expand(assignment.last(), shell, frame, need);
    tracer.log().assigned(name, value, assignment, shell, frame);
    if (!frame.reachability().failsOnNewPod() || !shell.variables.containsKey(name)) {
      boolean appends = assignment.source().charAt(assignment.part(0).end()) == '+';
      boolean sure =
          frame.reachability().holdsOnNewPod() && (empty || shell.isSureOf(assignment.last()));
      shell.assign(name, appends ? shell.variables.getOrDefault(name, "") + value : value, sure);
    }
  }

  private Redirections redirected(SyntaxNode statement, Redirections outer, StackFrame frame) {
    Redirections all = outer;
    for (int i = 0; i < statement.parts().size(); i++) {
      SyntaxNode part = statement.part(i);
      if (part.is(SyntaxNode.Type.HERE_STRING)) {
        all = all.reading(tracer.expand(part, shell, frame));
      } else if (part.is(SyntaxNode.Type.HERE_DOCUMENT) && !part.parts().isEmpty()) {
        all = all.reading(tracer.expand(part.part(0), shell, frame));
      } else if (part.is(SyntaxNode.Type.OUTPUT)) {
        all = all.writing(tracer.expand(part.part(0), shell, frame));
      }
    }
    return all;
  }
}
