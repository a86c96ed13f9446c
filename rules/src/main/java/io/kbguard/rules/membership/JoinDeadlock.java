package io.kbguard.rules.membership;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.membership.WaitsFor.Edge;
import io.kbguard.rules.membership.WaitsFor.Fault;
import io.kbguard.rules.membership.WaitsFor.Stage;
import io.kbguard.rules.model.Action;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;

/** A memberJoin that waits, directly or not, for something that only it can bring about. */
public final class JoinDeadlock implements Rule.OfDefinitions {
  @Override
  public String id() {
    return "join-deadlock";
  }

  @Override
  public void check(Definition definition, Findings findings) {
    Optional<Action> join = definition.action("memberJoin");
    if (join.isEmpty() || !definition.canScale()) {
      return;
    }
    graph(definition, join.get()).cycle().ifPresent(cycle -> report(cycle, join.get(), findings));
  }

  /** Returns the parts of scripts that bear on the verdict, but could not be read. */
  public static List<Place> unreadScripts(Definition definition) {
    return definition
        .action("memberJoin")
        .filter(join -> definition.canScale() && waitsForPod(join))
        .stream()
        .flatMap(join -> ScriptWaits.startUp(definition).stream())
        .flatMap(trace -> trace.gaps().stream())
        .toList();
  }

  private static boolean waitsForPod(Action join) {
    return join.preCondition().text().equals("RuntimeReady");
  }

  private static WaitsFor graph(Definition definition, Action join) {
    WaitsFor graph = new WaitsFor();
    graph.add(
        Stage.POD_READY, Stage.PROCESS_STARTS, "the new pod is not Ready until its engine runs");
    graph.add(
        Stage.PROCESS_STARTS,
        Stage.INIT_DONE,
        "no container starts until the init containers have finished");
    graph.add(Stage.MEMBER_LISTED, Stage.JOIN_RUNS, "only memberJoin would add the member");
    String condition = join.preCondition().text();
    if (condition.equals("ComponentReady") || condition.equals("ClusterReady")) {
      String holder = condition.replace("Ready", "");
      String reason = "the " + holder + " is not Running while a new pod has not joined";
      graph.add(
          Stage.JOIN_RUNS,
          Stage.COMPONENT_RUNNING,
          "memberJoin waits for `" + condition + "`: the " + holder + " must be Running");
      graph.add(
          Stage.COMPONENT_RUNNING,
          Stage.JOIN_RUNS,
          reason,
          new Fault(
              reason,
              "a scale-out never ends, and the Component stays Updating",
              "remove the preCondition; or use `RuntimeReady`, if the engine starts before it has"
                  + " joined",
              Place.of(join.preCondition()),
              Severity.ERROR,
              Optional.empty()));
      return graph;
    }
    if (waitsForPod(join)) {
      graph.add(
          Stage.JOIN_RUNS,
          Stage.POD_READY,
          "memberJoin waits for `RuntimeReady`: every pod, the new one too, must be Ready");
    }
    boolean onNewPod = !join.selector().hasText() || join.selector().text().equals("All");
    if (onNewPod) {
      graph.add(
          Stage.JOIN_RUNS,
          Stage.INIT_DONE,
          "memberJoin runs in the new pod's sidecar, which starts after the init containers");
    }
    if (waitsForPod(join) || (onNewPod && !definition.initContainers().isEmpty())) {
      ScriptWaits scripts = new ScriptWaits(definition, join);
      Optional<DetectedEngine> engine = DetectedEngine.in(definition);
      engine.ifPresent(found -> new EngineWaits(definition, found, scripts).addTo(graph));
      // The join step enters the live list only where the engine keeps no file of its own.
      boolean stepLists =
          definition.hasJoinStep()
              && engine.filter(found -> found.engine().peerEntry().isEmpty()).isPresent();
      scripts.addTo(graph, stepLists || scripts.joinsByItself());
    }
    return graph;
  }

  private static void report(List<Edge> cycle, Action join, Findings findings) {
    Fault fault = cycle.stream().flatMap(edge -> edge.fault().stream()).findFirst().orElseThrow();
    boolean byCondition = cycle.get(0).to() != Stage.INIT_DONE;
    String wait =
        byCondition
            ? "waits for `" + join.preCondition().text() + "`"
            : "runs in the new pod, after its init containers";
    String alternative =
        byCondition ? "" : "; or run memberJoin on another pod, with `targetPodSelector`";
    Findings.Draft finding =
        findings
            .add(
                fault.severity(),
                byCondition ? Place.of(join.preCondition()) : fault.place(),
                "memberJoin %s, but %s",
                wait,
                fault.summary())
            .chain(cycle.stream().map(Edge::reason).toList())
            .effect(fault.effect())
            .help(fault.cure() + alternative);
    fault.unless().ifPresent(kind -> finding.unlessSupplied(kind, Severity.WARNING));
  }
}
