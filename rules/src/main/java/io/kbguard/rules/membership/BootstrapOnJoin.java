package io.kbguard.rules.membership;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.PeerTemplates;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A pod that a scale-out adds starts as the founder of a new cluster. */
public final class BootstrapOnJoin implements Rule.OfDefinitions {
  private static final Pattern NEW_STATE =
      Pattern.compile("(?i)" + EngineTerm.NEW_CLUSTER_STATE.regex());
  private static final Pattern EXISTING =
      Pattern.compile("(?i)state[^\n]{0,80}?\\bexisting\\b|[=\"']existing\\b(?! )|\\S+ existing$");
  private static final Pattern FOUNDS =
      Pattern.compile("(?im)" + EngineTerm.FOUNDS_CLUSTER.regex());

  @Override
  public String id() {
    return "bootstrap-on-join";
  }

  @Override
  public void check(Definition definition, FindingCollector findings) {
    if (definition.action("memberJoin").isEmpty()
        || !definition.canScale()
        || definition.hasJoinStep()) {
      return;
    }
    List<EntryPoint> startUp = startUp(definition);
    if (!startUp.stream().allMatch(ActionCommands::isInSight)) {
      return;
    }
    List<Node> configs =
        startUp.stream()
            .flatMap(entry -> entry.context().files().values().stream())
            .filter(file -> !Script.isShell(file))
            .distinct()
            .toList();
    inCommands(FOUNDS, startUp)
        .or(() -> inConfigs(FOUNDS, configs).filter(setting -> !isRewritten(setting, startUp)))
        .ifPresent(setting -> report(setting, "", findings));
    inCommands(NEW_STATE, startUp)
        .or(() -> inEnvironment(definition))
        .or(() -> inConfigs(NEW_STATE, configs))
        .ifPresent(setting -> checkState(setting, startUp, configs, findings));
  }

  /** A founder's setting, as it is written. */
  private record FounderSetting(String name, Place place) {}

  /** Returns what a new pod runs, in its order: the data is loaded before the containers start. */
  private static List<EntryPoint> startUp(Definition definition) {
    return Stream.of(
            definition.initContainers().stream().map(each -> EntryPoints.ofStart(definition, each)),
            definition.action("dataLoad").stream()
                .map(load -> EntryPoints.ofAction(definition, load)),
            definition.containers().stream().map(each -> EntryPoints.ofStart(definition, each)))
        .flatMap(Function.identity())
        .toList();
  }

  private static void checkState(
      FounderSetting setting,
      List<EntryPoint> startUp,
      List<Node> configs,
      FindingCollector findings) {
    Stream<Node> texts =
        Stream.concat(
            configs.stream(),
            startUp.stream()
                .flatMap(entry -> entry.trace().runs().stream())
                .map(ScriptRun::holder));
    // Only these steps bear on the state: those that name it, and those that may replace a file.
    List<TraceStep> steps =
        pick(
            startUp,
            step -> tellsToJoin(step) || mayReplace(step) || step.text().contains("cluster-state"));
    Optional<TraceStep> told =
        steps.stream().filter(BootstrapOnJoin::tellsToJoin).reduce((first, last) -> last);
    if (told.isEmpty() && texts.allMatch(text -> PeerTemplates.find(EXISTING, text).isEmpty())) {
      report(setting, "", findings);
    }
    told.flatMap(step -> overwrite(step, steps))
        .ifPresent(
            step ->
                report(
                    new FounderSetting(setting.name(), step.place()),
                    ", since this overwrites the file that said `existing`",
                    findings));
  }

  private static boolean tellsToJoin(TraceStep step) {
    return !step.isLogging() && !step.isTest() && EXISTING.matcher(step.text()).find();
  }

  private static boolean mayReplace(TraceStep step) {
    return step.reachability().isCertain() && step.program().matches("cp|cat|envsubst");
  }

  /** Returns the commands of a new pod that pass a test. */
  private static List<TraceStep> pick(List<EntryPoint> startUp, Predicate<TraceStep> test) {
    return startUp.stream()
        .flatMap(entry -> entry.trace().onNewPod().steps().stream())
        .filter(step -> !step.followed() && test.test(step))
        .toList();
  }

  /** Finds a later step that always replaces the edited file, if none carries the setting over. */
  private static Optional<TraceStep> overwrite(TraceStep edit, List<TraceStep> steps) {
    Set<String> edited = new HashSet<>(edit.outputs());
    edited.add(edit.words().get(edit.words().size() - 1));
    List<TraceStep> later = steps.subList(steps.indexOf(edit) + 1, steps.size());
    if (later.stream().anyMatch(step -> step.text().contains("cluster-state"))) {
      return Optional.empty();
    }
    return later.stream()
        .filter(BootstrapOnJoin::mayReplace)
        .filter(
            step ->
                !step.words().contains("-n") && !step.place().node().equals(edit.place().node()))
        .filter(step -> step.outputs().stream().anyMatch(edited::contains))
        .findFirst();
  }

  /** A setting that came out of a variable may have other values in other branches. */
  private static Optional<FounderSetting> inCommands(Pattern form, List<EntryPoint> startUp) {
    return pick(
            startUp, step -> step.reachability().isCertain() && form.matcher(step.text()).find())
        .stream()
        .filter(
            step -> !step.isLogging() && !step.isTest() && !step.program().matches("sed|[ef]?grep"))
        .flatMap(
            step ->
                form.matcher(step.text())
                    .results()
                    .filter(match -> ActionCommands.written(step).contains(match.group()))
                    .map(match -> new FounderSetting(match.group(), step.place())))
        .findFirst();
  }

  private static Optional<FounderSetting> inEnvironment(Definition definition) {
    return Stream.concat(
            definition.spec().each("vars"),
            definition.containers().stream().flatMap(each -> each.node().each("env")))
        .filter(
            env -> NEW_STATE.matcher(env.get("name").text() + "=" + env.get("value").text()).find())
        .map(env -> new FounderSetting(env.get("name").text(), Place.of(env.get("value"))))
        .findFirst();
  }

  private static Optional<FounderSetting> inConfigs(Pattern form, List<Node> configs) {
    return configs.stream()
        .flatMap(
            file ->
                PeerTemplates.matches(form, file)
                    .map(
                        match ->
                            new FounderSetting(
                                match.group(), Place.inText(file, match.start(), match.end()))))
        .findFirst();
  }

  /** Whether the template has branches, or a script mentions the setting and so may change it. */
  private static boolean isRewritten(FounderSetting setting, List<EntryPoint> startUp) {
    String name = setting.name().replace('-', '_');
    return setting.place().node().text().contains("else")
        || !pick(startUp, step -> step.text().replace('-', '_').contains(name)).isEmpty();
  }

  private static void report(FounderSetting setting, String why, FindingCollector findings) {
    ScriptFindings.at(
            findings,
            Severity.WARNING,
            setting.place(),
            "`%s` makes every pod found a cluster, also one that memberJoin adds%s",
            setting.name(),
            why)
        .effect("the added pod exits on a cluster id mismatch, or forms a second cluster")
        .help(
            "found a cluster only in the first pods, and tell the others to join, at their start or"
                + " in `dataLoad`");
  }
}
