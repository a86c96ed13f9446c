package io.kbguard.rules.membership;

import io.kbguard.rules.Fix;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.membership.WaitsForGraph.Culprit;
import io.kbguard.rules.membership.WaitsForGraph.ScaleOutStage;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The edge that a known engine adds: it does not start until it is listed. */
final class EngineWaits {
  private static final Pattern SEARCH = Pattern.compile("\\b[ef]?grep [^|;)]*");
  private static final String JOIN_STEP = "have kbguard inject its join step";

  private final Definition definition;
  private final DetectedEngine detected;
  private final EngineDescriptor engine;
  private final EngineEvidence evidence;
  private final ScriptWaits scripts;

  EngineWaits(Definition definition, DetectedEngine found, ScriptWaits scripts) {
    this.definition = definition;
    this.detected = found;
    this.engine = found.engine();
    this.evidence = found.evidence();
    this.scripts = scripts;
  }

  void addTo(WaitsForGraph graph) {
    if (definition.hasJoinStep()) {
      return;
    }
    Optional<Pattern> entry = engine.peerEntry();
    if (entry.isPresent()) {
      addPeerFile(graph, entry.get());
    } else if (!scripts.joinsByItself()) {
      String need = engine.name() + " does not start until the running members list it";
      String cure = "remove the preCondition, so that the member is added while its pod starts";
      graph.add(
          ScaleOutStage.PROCESS_STARTS,
          ScaleOutStage.MEMBER_LISTED,
          need,
          fault(need, cure, Severity.ERROR, Optional.empty())
              .withFix(
                  definition.action("memberJoin").map(join -> Fix.removing(join.preCondition()))));
    }
  }

  private void addPeerFile(WaitsForGraph graph, Pattern entry) {
    List<Node> files = detected.peerFiles();
    if (listsPeersAtStart(entry) || files.stream().anyMatch(this::isCurrent)) {
      return;
    }
    Target target = definition.addon().target();
    for (FileTemplate template : definition.templates()) {
      Rerendering refresh = Rerendering.of(definition, template);
      String cure = Rerendering.cure(template, target);
      for (Node file :
          files.stream().filter(template.files(definition.addon())::contains).toList()) {
        if (isBuiltFromPods(file)) {
          Severity severity = refresh == Rerendering.PROBABLY ? Severity.WARNING : Severity.ERROR;
          Optional<ResourceKind> unless =
              refresh == Rerendering.NEVER ? Rerendering.curableBy(target) : Optional.empty();
          addFrozen(
              graph,
              frozen("`" + file.key() + "`", refresh.reason(target), cure, severity, unless)
                  .withFix(Optional.of(Fix.removing(template.externalManaged()))));
        } else if (!coversEveryReplica(file)) {
          addFrozen(
              graph,
              frozen(
                  "`" + file.key() + "`",
                  "has a fixed list of members",
                  "build the list from a `podFQDNs` variable",
                  Severity.ERROR,
                  Optional.empty()));
        }
      }
      if (files.isEmpty() && refresh != Rerendering.ALWAYS && mayHoldPeers(template)) {
        addFrozen(
            graph,
            frozen(
                "a peer file, perhaps in `" + template.name() + "`,",
                refresh.reason(target),
                cure,
                Severity.WARNING,
                Optional.of(ResourceKind.CONFIG_MAP)));
      }
    }
    environment()
        .filter(
            env ->
                PeerTemplates.fixedList(env.get("value")).isPresent()
                    && engine.peerVariable().filter(env.get("name").text()::equals).isPresent())
        .filter(env -> !coversEveryReplica(env.get("value")))
        .forEach(
            env ->
                addFrozen(
                    graph,
                    frozen(
                        "`" + env.get("name").text() + "`",
                        "has a fixed list of members",
                        "build the list from a `podFQDNs` variable",
                        Severity.ERROR,
                        Optional.empty())));
  }

  private boolean isCurrent(Node file) {
    return isBuiltFromPods(file)
        && definition.templates().stream()
            .anyMatch(
                each ->
                    each.files(definition.addon()).contains(file)
                        && Rerendering.of(definition, each) == Rerendering.ALWAYS);
  }

  private boolean isBuiltFromPods(Node file) {
    return PeerTemplates.use(definition, file).isPresent();
  }

  private boolean coversEveryReplica(Node list) {
    return PeerTemplates.fixedList(list)
        .filter(fixed -> fixed.members() >= definition.maxReplicas())
        .isPresent();
  }

  /** Whether a script writes the entries itself, so that the mounted file decides nothing. */
  private boolean listsPeersAtStart(Pattern entry) {
    List<TraceStep> steps =
        scripts.startUp().stream().flatMap(trace -> trace.steps().stream()).toList();
    return steps.stream().anyMatch(step -> writesEntry(step, entry))
        || steps.stream()
            .map(step -> step.place().node())
            .distinct()
            .anyMatch(this::setsPeerVariable);
  }

  private boolean setsPeerVariable(Node script) {
    return engine.peerVariable().filter(name -> script.text().contains(name + "=")).isPresent();
  }

  /** A search for an entry writes none, and neither does a message that gives it no address. */
  private static boolean writesEntry(TraceStep step, Pattern entry) {
    String text = SEARCH.matcher(step.text()).replaceAll("");
    return !step.program().matches("test|\\[\\[?")
        && entry
            .matcher(text)
            .results()
            .anyMatch(match -> !step.isLogging() || !text.startsWith(" ", match.end()));
  }

  private boolean mayHoldPeers(FileTemplate template) {
    return evidence.container().mounts(template.volume())
        && template.configMap(definition.addon()).isEmpty()
        && !definition.addon().sees(ResourceKind.CONFIG_MAP)
        && definition.vars().stream().anyMatch(Var::followsScale);
  }

  private Stream<Node> environment() {
    return Stream.concat(definition.spec().each("vars"), evidence.container().node().each("env"));
  }

  private static void addFrozen(WaitsForGraph graph, Culprit fault) {
    graph.add(ScaleOutStage.PROCESS_STARTS, ScaleOutStage.MEMBER_LISTED, fault.summary(), fault);
  }

  private Culprit frozen(
      String file, String why, String cure, Severity severity, Optional<ResourceKind> unless) {
    return fault(
        engine.name() + " does not start until " + file + " lists the new member, and that " + why,
        cure + (engine.hasJoinStep() ? "; or " + JOIN_STEP : ""),
        severity,
        unless);
  }

  private Culprit fault(
      String summary, String cure, Severity severity, Optional<ResourceKind> unless) {
    Node at = evidence.container().node();
    String effect = "a scale-out never ends: the new pod " + engine.symptom();
    return new Culprit(
        summary, effect, cure, Place.of(at.get("name")), severity, unless, Optional.empty());
  }
}
