package io.kbguard.rules.shell.interpreter;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.trace.LoggedVariable;
import io.kbguard.rules.shell.trace.LostStatus;
import io.kbguard.rules.shell.trace.PackedWords;
import io.kbguard.rules.shell.trace.Reachability;
import io.kbguard.rules.shell.trace.ScriptCall;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.VariableRead;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A trace that holds on to no document and no syntax tree. Its places lie in blank nodes, which
 * stand for the strings that were traced. Threads may share it.
 */
final class PortableTrace {
  private static final int BYTES_PER_ITEM = 200;
  private static final int BYTES_PER_STRING = 48;

  private record Run(Node holder, String text, String shell, Place from, Reachability reach) {}

  private final List<Node> blanks;
  private final List<Run> runs;
  private final Trace rest;

  /** {@code sources} are all the strings in which the trace may have places. */
  PortableTrace(Trace trace, List<Node> sources) {
    blanks = Stream.generate(Node::absent).limit(sources.size()).toList();
    Move move = new Move(sources, blanks);
    runs =
        copy(
            trace.runs(),
            run ->
                new Run(
                    move.node(run.holder()),
                    run.script().text(),
                    run.shell(),
                    move.place(run.from()),
                    run.reachability()));
    rest = move.trace(trace, List.of());
  }

  /** Returns the trace of other strings with the same texts, given in the same order. */
  Trace in(List<Node> sources, Addon addon) {
    Move move = new Move(blanks, sources);
    return move.trace(
        rest,
        copy(
            runs,
            run ->
                new ScriptRun(
                    move.node(run.holder()),
                    Script.of(run.text(), addon),
                    run.shell(),
                    move.place(run.from()),
                    run.reach())));
  }

  /** Estimates its memory, with that of other strings. One that is shared counts once. */
  long bytes(List<String> others) {
    Set<String> strings = Sets.newIdentityHashSet();
    strings.addAll(others);
    long bytes = (long) BYTES_PER_ITEM * (rest.reads().size() + rest.logged().size());
    for (TraceStep step : rest.steps()) {
      bytes += BYTES_PER_ITEM + step.command().ownBytes();
      strings.add(step.input());
      strings.addAll(step.writes());
      if (!(step.words() instanceof PackedWords)) {
        strings.addAll(step.words());
      }
      step.reachability().guards().forEach(guard -> strings.add(guard.test()));
    }
    runs.forEach(run -> strings.add(run.text()));
    return bytes + strings.stream().mapToLong(text -> BYTES_PER_STRING + text.length()).sum();
  }

  private static <A, B> List<B> copy(List<A> items, Function<A, B> change) {
    List<B> copies = new ArrayList<>(items.size());
    items.forEach(item -> copies.add(change.apply(item)));
    return Collections.unmodifiableList(copies);
  }

  /** Puts places into other nodes. */
  private static final class Move {
    private final Map<Node, Node> nodes = new HashMap<>();

    Move(List<Node> from, List<Node> to) {
      for (int i = 0; i < from.size(); i++) {
        nodes.put(from.get(i), to.get(i));
      }
    }

    Node node(Node node) {
      return requireNonNull(nodes.get(node));
    }

    Place place(Place place) {
      return new Place(node(place.node()), place.part(), place.start(), place.end());
    }

    TraceStep step(TraceStep step) {
      return new TraceStep(
          step.command(),
          step.failureEffect(),
          step.followed(),
          place(step.place()),
          step.reachability(),
          step.fails());
    }

    Trace trace(Trace trace, List<ScriptRun> runs) {
      return new Trace(
          copy(trace.steps(), this::step),
          copy(trace.gaps(), this::place),
          copy(
              trace.calls(),
              call -> new ScriptCall(call.path(), call.mechanism(), step(call.step()))),
          runs,
          copy(
              trace.reads(),
              read ->
                  new VariableRead(
                      read.name(), read.use(), place(read.place()), read.reachability())),
          copy(trace.strayReturns(), this::place),
          copy(
              trace.lostStatuses(),
              lost -> new LostStatus(step(lost.step()), lost.consumer().map(this::step))),
          trace.exports(),
          copy(
              trace.logged(),
              each -> new LoggedVariable(each.name(), each.traced(), place(each.place()))),
          trace.blind());
    }
  }
}
