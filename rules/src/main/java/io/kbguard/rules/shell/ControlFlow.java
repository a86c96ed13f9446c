package io.kbguard.rules.shell;

import io.kbguard.rules.shell.Step.Demand;
import io.kbguard.rules.shell.Tracer.Redirects;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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
  private static final Pattern ALWAYS = Pattern.compile("true|:|\\[ (1|true) ]|\\(\\( ?1 ?\\)\\)");

  private final Tracer tracer;
  private final Shell shell;

  ControlFlow(Tracer tracer, Shell shell) {
    this.tracer = tracer;
    this.shell = shell;
  }

  void run(Syntax node, Frame frame, Need need) {
    run(node, Redirects.NONE, frame, need);
  }

  /** Returns text that stands for the statement's output. */
  private String run(Syntax node, Redirects redirects, Frame frame, Need need) {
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
      case "test_command" -> tracer.test(node, shell, frame, need);
      case "if_statement", "elif_clause" -> branch(node, frame, need);
      case "while_statement" -> loop(node, frame);
      case "for_statement", "c_style_for_statement" -> iterate(node, redirects, frame);
      case "case_statement" ->
          node.parts().stream()
              .filter(part -> part.is("case_item"))
              .forEach(item -> run(item, frame, need));
      case "case_item" ->
          sequence(
              node.children().stream().filter(child -> !child.field().equals("value")).toList(),
              redirects,
              frame,
              need);
      case "function_definition" -> define(node, frame);
      case "variable_assignment" -> assign(node, frame);
      default -> {
        if (node.is("ERROR")) {
          tracer.gap(node, frame.script());
        }
        node.parts().forEach(part -> run(part, frame, Need.NONE));
      }
    }
    return "";
  }

  private void sequence(List<Syntax> children, Redirects redirects, Frame frame, Need need) {
    List<Syntax> statements =
        children.stream().filter(child -> child.named() && !child.is("comment")).toList();
    Set<Integer> ampersands = new HashSet<>();
    for (int i = 1; i < children.size(); i++) {
      if (children.get(i).is("&")) {
        ampersands.add(children.get(i - 1).start());
      }
    }
    // Where the end is a failure, an early success is the only way to get on.
    Demand atEnd = frame.after(shell.outcome(statements));
    Frame inner = atEnd == Demand.NONE ? frame : frame.unlessEscaped(atEnd);
    for (int i = 0; i < statements.size(); i++) {
      Syntax statement = statements.get(i);
      boolean decides = i == statements.size() - 1 || passesStatusOn(statements.get(i + 1));
      boolean fatal =
          shell.errexit && !frame.tested() && ENDED_BY_ERREXIT.contains(statement.type());
      Need own = (decides ? need : Need.NONE).or(fatal ? Need.success(frame.onExit()) : Need.NONE);
      if (ampersands.contains(statement.start())) {
        run(statement, redirects, frame.inBackground(), Need.NONE);
      } else {
        run(statement, redirects, inner, own);
      }
    }
  }

  private static boolean passesStatusOn(Syntax next) {
    return next.is("command") && next.text().matches("(exit|return)( \"?\\$\\?\"?)?");
  }

  private void list(Syntax list, Redirects redirects, Frame frame, Need need) {
    List<Syntax> parts = list.parts();
    if (parts.size() != 2) {
      parts.forEach(part -> run(part, frame, Need.NONE));
      return;
    }
    boolean and = list.children().stream().anyMatch(child -> child.is("&&"));
    Outcome right = shell.outcome(parts.subList(1, 2));
    Need left =
        and ? frame.choosing(right, Outcome.CONTINUES) : frame.choosing(Outcome.CONTINUES, right);
    // "a && b" succeeds, and "a || b" fails, only if both parts do.
    boolean needsBoth = and == need.success();
    run(parts.get(0), frame.testing(), left.or(needsBoth ? need : Need.NONE));
    run(parts.get(1), redirects, frame, needsBoth ? need : Need.NONE);
  }

  private String pipeline(Syntax pipeline, Redirects redirects, Frame frame, Need need) {
    List<Syntax> parts = pipeline.parts();
    // The grammar binds "!" to the first command, though it negates the whole pipeline.
    boolean negated = !parts.isEmpty() && parts.get(0).is("negated_command");
    String flow = redirects.input();
    for (int i = 0; i < parts.size(); i++) {
      Syntax part =
          i == 0 && negated
              ? parts.get(0).parts().stream().findFirst().orElse(parts.get(0))
              : parts.get(i);
      boolean last = i == parts.size() - 1;
      Redirects own = new Redirects(flow, last ? redirects.writes() : List.of());
      flow = run(part, own, frame, !last ? Need.NONE : negated ? need.negated() : need);
    }
    return flow;
  }

  private void branch(Syntax branch, Frame frame, Need need) {
    List<Syntax> conditions = new ArrayList<>();
    List<Syntax> body = new ArrayList<>();
    List<Syntax> alternatives = new ArrayList<>();
    boolean afterThen = false;
    for (Syntax child : branch.children()) {
      afterThen |= child.is("then");
      if (child.is("elif_clause") || child.is("else_clause")) {
        alternatives.add(child);
      } else if (!child.is("comment") && (child.named() || child.is("&"))) {
        (afterThen ? body : conditions).add(child);
      }
    }
    Outcome ifFalse =
        alternatives.size() == 1 && alternatives.get(0).is("else_clause")
            ? shell.outcome(alternatives.get(0).parts())
            : Outcome.CONTINUES;
    sequence(
        conditions, Redirects.NONE, frame.testing(), frame.choosing(shell.outcome(body), ifFalse));
    sequence(body, Redirects.NONE, frame, need);
    alternatives.forEach(alternative -> run(alternative, frame, need));
  }

  private void loop(Syntax loop, Frame frame) {
    List<Syntax> conditions = loop.parts().stream().filter(part -> !part.is("do_group")).toList();
    boolean until = loop.children().get(0).is("until");
    boolean endless =
        !until && conditions.size() == 1 && ALWAYS.matcher(conditions.get(0).text()).matches();
    long escapes = escapes(loop);
    Need toLeave = escapes == 0 ? new Need(Demand.WAITS, until) : Need.NONE;
    sequence(conditions, Redirects.NONE, frame.testing().unlessEscaped(Demand.NONE), toLeave);
    Demand withoutEscape =
        escapes != 1 ? Demand.NONE : endless ? Demand.WAITS : afterBounded(loop, frame);
    loop.child("body").ifPresent(body -> run(body, frame.unlessEscaped(withoutEscape), Need.NONE));
  }

  private void iterate(Syntax loop, Redirects redirects, Frame frame) {
    String values =
        loop.children().stream()
            .filter(child -> child.field().equals("value"))
            .map(value -> tracer.expand(value, shell, frame))
            .collect(Collectors.joining(" "));
    loop.child("variable")
        .ifPresent(name -> shell.variables.put(name.text(), Words.bounded("$(" + values + ")")));
    Demand withoutEscape = escapes(loop) == 1 ? afterBounded(loop, frame) : Demand.NONE;
    loop.child("body")
        .ifPresent(body -> run(body, redirects, frame.unlessEscaped(withoutEscape), Need.NONE));
  }

  /** A {@code break} leads to the same place as a loop that runs out, so it decides nothing. */
  private static Demand afterBounded(Syntax loop, Frame frame) {
    boolean breaks =
        loop.descendants().anyMatch(node -> node.is("command_name") && node.text().equals("break"));
    return breaks ? Demand.NONE : frame.withoutEscape();
  }

  private long escapes(Syntax loop) {
    return loop.descendants()
        .filter(node -> node.is("command") && shell.outcome(List.of(node)) == Outcome.ESCAPES)
        .count();
  }

  private void define(Syntax function, Frame frame) {
    function
        .child("name")
        .ifPresent(
            name ->
                function
                    .child("body")
                    .ifPresent(
                        body ->
                            shell.functions.put(
                                name.text(), new Shell.Body(body, frame.script()))));
  }

  private void assign(Syntax assignment, Frame frame) {
    String value =
        assignment.child("value").map(word -> tracer.expand(word, shell, frame)).orElse("");
    assignment
        .child("name")
        .ifPresent(name -> shell.variables.put(name.text(), Words.bounded(value)));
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
