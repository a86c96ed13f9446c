package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.membership.WaitsForGraph.Culprit;
import io.kbguard.rules.membership.WaitsForGraph.Edge;
import io.kbguard.rules.membership.WaitsForGraph.ScaleOutStage;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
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
  public void check(Definition definition, FindingCollector findings) {
    Optional<LifecycleAction> join = definition.action("memberJoin");
    if (join.isEmpty() || !definition.canScale()) {
      return;
    }
    graph(definition, join.get()).cycle().ifPresent(cycle -> report(cycle, join.get(), findings));
  }

  private static boolean waitsForPod(LifecycleAction join) {
    return join.preCondition().text().equals("RuntimeReady");
  }

  private static WaitsForGraph graph(Definition definition, LifecycleAction join) {
    WaitsForGraph graph = new WaitsForGraph();
    graph.add(
        ScaleOutStage.POD_READY,
        ScaleOutStage.PROCESS_STARTS,
        "the new pod is not Ready until its engine runs");
    graph.add(
        ScaleOutStage.PROCESS_STARTS,
        ScaleOutStage.INIT_DONE,
        "no container starts until the init containers have finished");
    graph.add(
        ScaleOutStage.MEMBER_LISTED,
        ScaleOutStage.JOIN_RUNS,
        "only memberJoin would add the member");
    String condition = join.preCondition().text();
    if (condition.equals("ComponentReady") || condition.equals("ClusterReady")) {
      String holder = condition.replace("Ready", "");
      String reason = "the " + holder + " is not Running while a new pod has not joined";
      graph.add(
          ScaleOutStage.JOIN_RUNS,
          ScaleOutStage.COMPONENT_RUNNING,
          "memberJoin waits for `" + condition + "`: the " + holder + " must be Running");
      graph.add(
          ScaleOutStage.COMPONENT_RUNNING,
          ScaleOutStage.JOIN_RUNS,
          reason,
          new Culprit(
              reason,
              "a scale-out never ends, and the Component stays Updating",
              "remove the preCondition; or use `RuntimeReady`, if the engine starts before it has"
                  + " joined",
              Place.of(join.preCondition()),
              Severity.ERROR,
              Optional.empty(),
              Optional.of(Fix.removing(join.preCondition()))));
      return graph;
    }
    if (waitsForPod(join)) {
      graph.add(
          ScaleOutStage.JOIN_RUNS,
          ScaleOutStage.POD_READY,
          "memberJoin waits for `RuntimeReady`: every pod, the new one too, must be Ready");
    }
    boolean onNewPod = !join.selector().hasText() || join.selector().text().equals("All");
    if (onNewPod) {
      graph.add(
          ScaleOutStage.JOIN_RUNS,
          ScaleOutStage.INIT_DONE,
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

  private static void report(List<Edge> cycle, LifecycleAction join, FindingCollector findings) {
    Culprit fault = cycle.stream().flatMap(edge -> edge.fault().stream()).findFirst().orElseThrow();
    boolean byCondition = cycle.get(0).to() != ScaleOutStage.INIT_DONE;
    String wait =
        byCondition
            ? "waits for `" + join.preCondition().text() + "`"
            : "runs in the new pod, after its init containers";
    String alternative =
        byCondition ? "" : "; or run memberJoin on another pod, with `targetPodSelector`";
    FindingCollector.Draft finding =
        findings
            .add(
                fault.severity(),
                byCondition ? Place.of(join.preCondition()) : fault.place(),
                "memberJoin %s, but %s",
                wait,
                fault.summary())
            .chain(cycle.stream().map(Edge::reason).toList())
            .effect(fault.effect())
            .help(fault.cure() + alternative)
            .fix(fault.fix());
    fault.unless().ifPresent(kind -> finding.unlessSupplied(kind, Severity.WARNING));
  }
}
