package io.kbguard.rules.shell;

import io.kbguard.rules.model.Action;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that one command line may run, through the scripts and functions that it reaches.
 *
 * @param gaps the places where a script could not be read
 */
public record Trace(List<Step> steps, List<Place> gaps) {
  /** Traces a container's own command. */
  public static Trace ofStart(Definition definition, Container container) {
    return of(definition, container, container.commandLine());
  }

  /** Traces a probe or a hook of a container. One that is not {@code exec} has no steps. */
  public static Trace ofHandler(Definition definition, Container container, Node handler) {
    return of(definition, container, handler.get("exec", "command").items());
  }

  /** Traces an action, which runs in the agent's sidecar. */
  public static Trace ofAction(Definition definition, Action action) {
    return new Tracer(Sandbox.ofActions(definition)).trace(action.commandLine());
  }

  private static Trace of(Definition definition, Container container, List<Node> commandLine) {
    return new Tracer(Sandbox.of(definition, container)).trace(commandLine);
  }

  /** Returns the trace without the branches that a pod which a scale-out adds does not take. */
  public Trace onNewPod() {
    return new Trace(
        steps.stream().filter(step -> step.demand() != Step.Demand.SKIPPED).toList(), gaps);
  }

  /** Returns the steps that do something themselves: no calls, and no messages. */
  public Stream<Step> work() {
    return steps.stream().filter(step -> !step.followed() && !step.isLogging());
  }
}
