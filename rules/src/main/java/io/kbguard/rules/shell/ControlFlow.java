package io.kbguard.rules.shell;

import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.shell.Tracer.Redirects;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Walks the statements of one shell, and works out the status that each must have. */
final class ControlFlow {
  private static final Set<String> ENDED_BY_ERREXIT =
      Set.of(
          "command",
          "pipeline",
          "redirected_statement",
          "test_command",
          "subshell",
          "variable_assignment");
  private static final Set<String> LOOPS =
      Set.of("while_statement", "for_statement", "c_style_for_statement");

  private static final Pattern PASSES_STATUS = Pattern.compile("(exit|return)( \"?\\$\\?\"?)?");

  private final Tracer tracer;
  private final Shell shell;
  private final Conditions conditions;

  ControlFlow(Tracer tracer, Shell shell) {
    this.tracer = tracer;
    this.shell = shell;
    this.conditions = new Conditions(shell);
  }

  void run(Syntax node, Frame frame, Need need) {
    run(node, Redirects.NONE, frame, need);
  }

  /** Returns text that stands for the statement's output. */
  private String run(Syntax node, Redirects redirects, Frame frame, Need need) {
    return tracer.withinLimits(node, frame, () -> dispatch(node, redirects, frame, need));
  }

  private String dispatch(Syntax node, Redirects redirects, Frame frame, Need need) {
    switch (node.type()) {
      case "command" -> {
        return tracer.command(node, redirected(node, redirects, frame), shell, frame, need);
      }
      case "redirected_statement" -> {
        Redirects all = redirected(node, redirects, frame);
        return node.child("body").map(body -> run(body, all, frame, need)).orElse("");
      }
      case "pipeline" -> {
        return pipeline(node, redirects, frame, need);
      }
      case "program", "compound_statement", "subshell", "do_group", "else_clause" ->
          sequence(node.children(), redirects, frame, need);
      case "list" -> list(node, redirects, frame, need);
      case "negated_command" ->
          node.parts().forEach(part -> run(part, redirects, frame.testing(), need.negated()));
      case "test_command" -> tracer.test(tracer.expand(node, shell, frame), node, frame, need);
      case "if_statement" -> branch(node.children(), frame, need);
      case "while_statement", "for_statement", "c_style_for_statement" ->
          loop(node, List.of(), redirects, frame);
      case "case_statement" -> node.child("value").ifPresent(word -> pick(node, word, frame, need));
      case "function_definition" -> shell.define(node, frame.script());
      case "variable_assignment" -> assign(node, frame, need);
      case "declaration_command" -> declare(node, frame);
      default -> node.parts().forEach(part -> run(part, frame, Need.NONE));
    }
    return "";
  }

  private void sequence(List<Syntax> children, Redirects redirects, Frame frame, Need need) {
    List<Syntax> statements =
        children.stream().filter(child -> child.named() && !child.is("comment")).toList();
    Set<Integer> inBackground =
        IntStream.range(1, children.size())
            .filter(i -> children.get(i).is("&"))
            .mapToObj(i -> children.get(i - 1).start())
            .collect(Collectors.toSet());
    // Where the end is a failure, a lone early success is the only way to get on.
    Demand atEnd = frame.after(shell.outcome(statements));
    long escapes =
        atEnd == Demand.NONE
            ? 0
            : statements.stream().mapToLong(each -> Loops.escapes(each, shell)).sum();
    Frame reached = frame;
    for (int i = 0; i < statements.size(); i++) {
      Syntax statement = statements.get(i);
      List<Syntax> next = statements.subList(i + 1, Math.min(i + 2, statements.size()));
      Frame inner =
          atEnd == Demand.NONE
              ? reached
              : reached.unlessEscaped(escapes == 1 ? atEnd : Demand.NONE);
      boolean isGuard = isGuard(statement);
      Chance leaves = isGuard ? chanceOfEscape(statement) : Chance.OPEN;
      String test = isGuard ? conditions.text(statement.parts().get(0)) : "";
      if (inBackground.contains(statement.start())) {
        run(statement, redirects, reached.inBackground(), Need.NONE);
      } else if (LOOPS.contains(statement.type())) {
        loop(statement, next, redirects, inner);
      } else {
        run(statement, redirects, inner, needOf(statement, next, frame, need));
      }
      escapes -= leaves.failsOnNewPod() ? 1 : 0;
      if (isGuard && leaves != Chance.NEVER) {
        // An escape that is merely possible leaves the rest as likely for a new pod as it was.
        Chance stays = leaves.compareTo(Chance.OPEN) > 0 ? leaves.negated() : Chance.LATER_PODS;
        reached = reached.given(stays, test, statement.joins("||"));
      }
    }
  }

  private Need needOf(Syntax statement, List<Syntax> next, Frame frame, Need ofSequence) {
    boolean decides = next.stream().allMatch(each -> PASSES_STATUS.matcher(each.text()).matches());
    boolean fatal = shell.errexit && !frame.tested() && ENDED_BY_ERREXIT.contains(statement.type());
    return (decides ? ofSequence : Need.NONE).or(fatal ? Need.success(frame.onExit()) : Need.NONE);
  }

  /** Whether the statement may end its block early, as {@code [ -f x ] || exit 0} does. */
  private boolean isGuard(Syntax statement) {
    return (statement.is("list") || statement.is("if_statement"))
        && shell.outcome(statement.parts()) == Outcome.ESCAPES;
  }

  private Chance chanceOfEscape(Syntax statement) {
    Chance holds = conditions.of(statement.parts().get(0));
    return statement.joins("||") ? holds.negated() : holds;
  }

  private void list(Syntax list, Redirects redirects, Frame frame, Need need) {
    List<Syntax> parts = list.parts();
    if (parts.size() != 2) {
      parts.forEach(part -> run(part, frame, Need.NONE));
      return;
    }
    boolean and = list.joins("&&");
    Outcome right = shell.outcome(parts.subList(1, 2));
    Need left =
        and ? frame.choosing(right, Outcome.CONTINUES) : frame.choosing(Outcome.CONTINUES, right);
    // "a && b" succeeds, and "a || b" fails, only if both parts do.
    boolean needsBoth = and == need.success() && !need.isNone();
    require(parts.get(0), and, parts.subList(1, 2), frame);
    run(parts.get(0), frame.testing(), left.or(needsBoth ? need : Need.NONE));
    Chance holds = conditions.of(parts.get(0));
    Chance runs = and ? holds : holds.negated();
    // If a new pod cannot get by on the left, all depends on the right.
    boolean decides = needsBoth || runs.holdsOnNewPod();
    // In a chain of commands that must all succeed, the left one is no condition.
    boolean chained = and && !parts.get(0).is("test_command") && needsBoth && runs == Chance.OPEN;
    Frame inner =
        chained
            ? frame.given(runs)
            : frame.given(
                needsBoth && runs != Chance.NEVER ? runs.or(Chance.OPEN) : runs,
                conditions.text(parts.get(0)),
                and);
    shell.under(
        and ? tracer.lastCommand() : "",
        () -> run(parts.get(1), redirects, inner, decides ? need : Need.NONE));
  }

  /** Notes the variables without which a condition has a result that ends in a failure. */
  private void require(Syntax condition, boolean result, List<Syntax> then, Frame frame) {
    Outcome outcome = shell.outcome(then);
    // A bare "return 1" is how a predicate says no.
    boolean complains =
        outcome == Outcome.FAILS
            && frame.onReturn().blocks()
            && !then.get(0).text().startsWith("return");
    if ((outcome == Outcome.ABORTS || complains) && shell.isSureOf(condition)) {
      conditions
          .decidedByEmpty(condition, result)
          .forEach(name -> tracer.read(name, Read.Use.REQUIRED, condition, frame));
    }
  }

  private String pipeline(Syntax pipeline, Redirects redirects, Frame frame, Need need) {
    List<Syntax> parts = pipeline.parts();
    String flow = redirects.input();
    for (int i = 0; i < parts.size(); i++) {
      boolean last = i == parts.size() - 1;
      Redirects own = new Redirects(flow, last ? redirects.writes() : List.of());
      flow =
          run(
              parts.get(i),
              own,
              frame,
              last || (shell.pipefail && need.success()) ? need : Need.NONE);
    }
    return flow;
  }

  /** Takes the children of an {@code if}, or those of an {@code elif} and the clauses after it. */
  private void branch(List<Syntax> children, Frame frame, Need need) {
    List<Syntax> tests = new ArrayList<>();
    List<Syntax> body = new ArrayList<>();
    List<Syntax> rest = new ArrayList<>();
    boolean afterThen = false;
    for (Syntax child : children) {
      afterThen |= child.is("then");
      if (child.is("elif_clause") || child.is("else_clause")) {
        rest.add(child);
      } else if (!child.is("comment") && (child.named() || child.is("&"))) {
        (afterThen ? body : tests).add(child);
      }
    }
    boolean hasElse = rest.size() == 1 && rest.get(0).is("else_clause");
    Outcome ifFalse = hasElse ? shell.outcome(rest.get(0).parts()) : Outcome.CONTINUES;
    Chance holds = tests.size() == 1 ? conditions.of(tests.get(0)) : Chance.OPEN;
    String test = tests.stream().map(conditions::text).collect(Collectors.joining("; "));
    if (tests.size() == 1) {
      require(tests.get(0), true, body, frame);
      require(tests.get(0), false, hasElse ? rest.get(0).parts() : List.of(), frame);
    }
    Frame otherwise = frame.given(holds.negated(), test, false);
    sequence(tests, Redirects.NONE, frame.testing(), frame.choosing(shell.outcome(body), ifFalse));
    shell.under(
        tests.stream().anyMatch(each -> each.joins("!")) ? "" : tracer.lastCommand(),
        () -> sequence(body, Redirects.NONE, frame.given(holds, test, true), need));
    if (hasElse) {
      run(rest.get(0), otherwise, need);
    } else if (!rest.isEmpty()) {
      List<Syntax> chain = new ArrayList<>(rest.remove(0).children());
      chain.addAll(rest);
      tracer.withinLimits(
          chain.get(0),
          frame,
          () -> {
            branch(chain, otherwise, need);
            return "";
          });
    }
  }

  private void pick(Syntax statement, Syntax word, Frame frame, Need need) {
    String value = tracer.expand(word, shell, frame);
    List<Syntax> items = statement.parts().stream().filter(part -> part.is("case_item")).toList();
    Chance unmatched = Chance.ALWAYS;
    for (Syntax item : items) {
      List<Syntax> patterns = item.parts().stream().filter(ControlFlow::isPattern).toList();
      // The grammar may cut one pattern into several pieces.
      String glob =
          patterns.stream()
              .map(conditions::text)
              .collect(Collectors.joining(item.joins("|") ? "|" : ""));
      String test = "[[ " + value + " == " + glob + " ]]";
      tracer.probe(test);
      // With one pattern and perhaps a default, the statement is an "if".
      if (item.start() == items.get(0).start() && items.size() <= 2) {
        Outcome otherwise = items.size() == 2 ? outcomeOf(items.get(1)) : Outcome.CONTINUES;
        tracer.test(test, word, frame, frame.choosing(outcomeOf(item), otherwise));
      }
      boolean sure = shell.isSureOf(word) && patterns.stream().allMatch(shell::isSureOf);
      Chance matches = Conditions.ofMatch(value, glob, sure);
      List<Syntax> body = item.children().stream().filter(child -> !isPattern(child)).toList();
      sequence(
          body, Redirects.NONE, frame.given(unmatched.and(matches), test, !glob.equals("*")), need);
      unmatched = unmatched.and(matches.negated());
    }
  }

  private Outcome outcomeOf(Syntax caseItem) {
    return shell.outcome(caseItem.parts());
  }

  private static boolean isPattern(Syntax partOfCase) {
    return partOfCase.field().equals("value");
  }

  private void loop(Syntax loop, List<Syntax> next, Redirects redirects, Frame frame) {
    shell.forgetAssignedIn(loop);
    String values =
        loop.children().stream()
            .filter(child -> child.field().equals("value"))
            .map(value -> tracer.expand(value, shell, frame))
            .collect(Collectors.joining(" "));
    loop.child("variable").ifPresent(name -> shell.assign(name.text(), "$(" + values + ")", false));
    Frame inner =
        frame
            .given(Chance.OPEN, values, true)
            .unlessEscaped(Loops.withoutEscape(loop, next, shell, frame));
    loop.child("body").ifPresent(body -> run(body, redirects, inner, Need.NONE));
    if (loop.is("while_statement")) {
      // The test comes last, so that it sees what the body has assigned.
      Need toLeave =
          Loops.escapes(loop, shell) == 0 ? new Need(Demand.WAITS, loop.joins("until")) : Need.NONE;
      List<Syntax> tests = loop.parts().stream().filter(part -> !part.is("do_group")).toList();
      sequence(tests, Redirects.NONE, frame.testing().unlessEscaped(Demand.NONE), toLeave);
    }
  }

  private void declare(Syntax declaration, Frame frame) {
    for (Syntax part : declaration.parts()) {
      run(part, frame, Need.NONE);
      if (declaration.joins("export")) {
        String name = part.child("name").orElse(part).text();
        tracer.export(shell.variables.getOrDefault(name, ""), frame);
      }
      // As in: export "NAME=value"
      if (part.is("string")) {
        tracer.define(tracer.expand(part, shell, frame));
      }
    }
  }

  private void assign(Syntax assignment, Frame frame, Need need) {
    String name = assignment.child("name").map(Syntax::text).orElse("");
    Optional<Syntax> word = assignment.child("value");
    String value = word.map(each -> tracer.expand(each, shell, frame, need)).orElse("");
    if (!frame.reach().failsOnNewPod() || !shell.variables.containsKey(name)) {
      String before = assignment.joins("+=") ? shell.variables.getOrDefault(name, "") : "";
      boolean sure = frame.reach().holdsOnNewPod() && word.map(shell::isSureOf).orElse(true);
      shell.assign(name, before + value, sure);
    }
  }

  private Redirects redirected(Syntax statement, Redirects outer, Frame frame) {
    StringBuilder input = new StringBuilder(outer.input());
    List<String> writes = new ArrayList<>(outer.writes());
    Deque<Syntax> pending = new ArrayDeque<>(statement.parts());
    while (!pending.isEmpty()) {
      Syntax part = pending.pop();
      if (part.is("heredoc_redirect")) {
        pending.addAll(part.parts());
      } else if (part.is("heredoc_body") || part.is("herestring_redirect")) {
        input.append(tracer.expand(part, shell, frame));
      } else if (part.is("file_redirect") && part.text().matches("(?s)[0-9&]?>>?[^&].*")) {
        part.child("destination")
            .map(file -> tracer.expand(file, shell, frame))
            .filter(file -> !file.startsWith("/dev/"))
            .ifPresent(writes::add);
      }
    }
    return new Redirects(input.toString(), writes);
  }
}
