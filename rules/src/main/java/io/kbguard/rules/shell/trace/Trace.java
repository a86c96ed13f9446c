package io.kbguard.rules.shell.trace;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All that one command line may run, through the scripts and functions that it reaches.
 *
 * @param gaps the places where a script could not be read
 * @param calls the files that are run or sourced, whether or not they exist
 * @param runs the addon's scripts that a shell reads
 * @param reads the uses of variables that nothing in sight sets
 * @param strayReturns each failing {@code return} that bash refuses, since it stands in no function
 * @param exports for each exported variable, how many steps come before its first export
 * @param blind whether code is sourced that is not in sight, and may define anything
 */
public record Trace(
    List<TraceStep> steps,
    List<Place> gaps,
    List<ScriptCall> calls,
    List<ScriptRun> runs,
    List<VariableRead> reads,
    List<Place> strayReturns,
    List<LostStatus> lostStatuses,
    Map<String, Integer> exports,
    List<LoggedVariable> logged,
    boolean blind) {
  /** Traces a container's own command. */
  public static Trace ofStart(Definition definition, Container container) {
    return EntryPoints.ofStart(definition, container).trace();
  }

  /** Traces a probe or a hook of a container. One that is not {@code exec} has no steps. */
  public static Trace ofHandler(Definition definition, Container container, Node handler) {
    return EntryPoints.ofHandler(definition, container, handler).trace();
  }

  /** Traces an action, which runs in the agent's sidecar. */
  public static Trace ofAction(Definition definition, LifecycleAction action) {
    return EntryPoints.ofAction(definition, action).trace();
  }

  /** Returns the trace without the branches that a pod which a scale-out adds does not take. */
  public Trace onNewPod() {
    return new Trace(
        steps.stream()
            .filter(step -> step.failureEffect() != TraceStep.FailureEffect.SKIPPED)
            .toList(),
        gaps,
        calls,
        runs,
        reads,
        strayReturns,
        lostStatuses,
        exports,
        logged,
        blind);
  }

  /** Returns, for each variable that is not optional, the read that does the most harm. */
  public List<VariableRead> neededReads() {
    Comparator<VariableRead> harm =
        Comparator.comparing((VariableRead read) -> read.reachability().isCertain())
            .thenComparing(VariableRead::aborts);
    Map<String, VariableRead> worst = new LinkedHashMap<>();
    reads.stream()
        .filter(read -> read.use() != VariableRead.WhenUnset.OPTIONAL)
        .forEach(
            read ->
                worst.merge(
                    read.name(),
                    read,
                    (first, next) -> harm.compare(next, first) > 0 ? next : first));
    return List.copyOf(worst.values());
  }

  /** Returns the steps that some pod may run. */
  public Stream<TraceStep> live() {
    return steps.stream().filter(step -> step.reachability().live());
  }

  /** Returns the steps that do something themselves: no calls, and no messages. */
  public Stream<TraceStep> work() {
    return steps.stream().filter(step -> !step.followed() && !step.isLogging());
  }

  /** Returns the first step that some pod may run, and that passes a test. */
  public Optional<TraceStep> firstLive(Predicate<TraceStep> test) {
    return live().filter(test).findFirst();
  }
}
