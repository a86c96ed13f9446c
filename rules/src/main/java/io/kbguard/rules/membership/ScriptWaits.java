package io.kbguard.rules.membership;

import io.kbguard.rules.Severity;
import io.kbguard.rules.membership.WaitsForGraph.Culprit;
import io.kbguard.rules.membership.WaitsForGraph.ScaleOutStage;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.shell.trace.TraceStep.FailureEffect;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The edges that a pod's own scripts and probes add, whatever the engine. */
final class ScriptWaits {
  private static final Set<String> BEFORE_READY =
      Set.of("postStart", "startupProbe", "readinessProbe", "dataLoad");

  private record StageCommand(
      ScaleOutStage stage, String title, Container container, Trace trace) {}

  private final List<StageCommand> runners = new ArrayList<>();
  private final List<Trace> startUp;
  private final Definition definition;
  private final LifecycleAction join;

  ScriptWaits(Definition definition, LifecycleAction join) {
    this.definition = definition;
    this.join = join;
    this.startUp = startUp(definition);
    for (Container container : definition.allContainers()) {
      if (!container.name().equals(Container.JOIN_STEP)) {
        addRunners(container);
      }
    }
  }

  /** Returns what a new pod runs by itself, before any memberJoin. */
  static List<Trace> startUp(Definition definition) {
    return EntryPoints.of(definition).stream()
        .filter(
            entry ->
                entry.trigger() == EntryPoint.Trigger.START
                    || BEFORE_READY.contains(entry.node().key()))
        .map(entry -> entry.trace().onNewPod())
        .toList();
  }

  private void addRunners(Container container) {
    String name = "`" + container.name() + "`";
    Trace start = Trace.ofStart(definition, container).onNewPod();
    Trace postStart =
        Trace.ofHandler(definition, container, container.node().get("lifecycle", "postStart"))
            .onNewPod();

    boolean blocksPod =
        container.isInit() && !container.node().get("restartPolicy").text().equals("Always");
    if (blocksPod) {
      runners.add(
          new StageCommand(
              ScaleOutStage.INIT_DONE, "the init container " + name, container, start));
      return;
    }
    runners.add(
        new StageCommand(
            ScaleOutStage.PROCESS_STARTS, "the start command of " + name, container, start));
    runners.add(
        new StageCommand(
            ScaleOutStage.POD_READY, "the postStart hook of " + name, container, postStart));
    for (Node probe : container.readinessProbes()) {
      Trace trace = Trace.ofHandler(definition, container, probe).onNewPod();

      runners.add(
          new StageCommand(
              ScaleOutStage.POD_READY, "the " + probe.key() + " of " + name, container, trace));
    }
  }

  /** Returns what the pod runs by itself, before any memberJoin. */
  List<Trace> startUp() {
    return startUp;
  }

  /** Whether the pod enters the member list without memberJoin. */
  boolean joinsByItself() {
    return startUp.stream().anyMatch(MembershipCommands::addsMember);
  }

  /** {@code listedAnyway} says that a wait for the member list ends without memberJoin. */
  void addTo(WaitsForGraph graph, boolean listedAnyway) {
    Trace action = Trace.ofAction(definition, join);
    boolean onlyJoinLists =
        !listedAnyway
            && (MembershipCommands.addsMember(action) || MembershipCommands.callsJoin(join));
    Set<String> markers = new HashSet<>(outputs(action));
    if (!markers.isEmpty()) {
      startUp.forEach(trace -> outputs(trace).forEach(markers::remove));
    }
    for (StageCommand runner : runners) {
      boolean startsEngine = runner.stage() == ScaleOutStage.PROCESS_STARTS;
      for (TraceStep step : MembershipCommands.gates(runner.trace(), startsEngine).toList()) {
        if (onlyJoinLists && MembershipCommands.looksForItself(step)) {
          add(
              graph,
              runner,
              step,
              ScaleOutStage.MEMBER_LISTED,
              "the pod's own entry in the member list");
        }
        Optional<String> marker = MembershipCommands.awaitedFile(step, markers);
        if (marker.isPresent()) {
          String what = "`" + marker.get() + "`, which only memberJoin writes";
          add(graph, runner, step, ScaleOutStage.JOIN_RUNS, what);
        }
      }
    }
  }

  private static List<String> outputs(Trace trace) {
    return trace.steps().stream()
        .flatMap(step -> step.outputs().stream())
        .filter(path -> path.startsWith("/"))
        .toList();
  }

  private static void add(
      WaitsForGraph graph,
      StageCommand runner,
      TraceStep step,
      ScaleOutStage awaited,
      String what) {
    String reason = runner.title() + " waits for " + what;
    // A container with no probe is Ready while its script still loops.
    boolean readyAnyway =
        runner.stage() == ScaleOutStage.PROCESS_STARTS
            && step.failureEffect() == FailureEffect.WAITS
            && runner.container().readinessProbes().isEmpty();
    String effect =
        readyAnyway
            ? "scale-out works only while the container has no readiness probe, so that it is Ready"
                + " before its engine runs"
            : "a scale-out never ends, and the new pod never becomes Ready";
    String cure = "let the pod add itself before it waits, or drop that wait";
    graph.add(
        runner.stage(),
        awaited,
        reason,
        new Culprit(
            reason,
            effect,
            cure,
            step.place(),
            readyAnyway ? Severity.WARNING : Severity.ERROR,
            Optional.empty(),
            Optional.empty()));
  }
}
