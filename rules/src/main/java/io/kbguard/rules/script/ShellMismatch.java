package io.kbguard.rules.script;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPointRule;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.shell.syntax.Bashism;
import io.kbguard.rules.shell.trace.ScriptRun;
import io.kbguard.rules.shell.trace.TraceStep;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A script that needs bash, where there is none or where {@code sh} reads it. */
public final class ShellMismatch implements EntryPointRule {
  private static final Set<String> SMALL_SHELLS = Set.of("sh", "ash", "dash");
  private static final String ACTION_IMAGE =
      "give the actions an image with bash, in `exec.image` or under an action's name in the"
          + " ComponentVersion";

  @Override
  public String id() {
    return "shell-mismatch";
  }

  @Override
  public void check(EntryPoint entry, Addon addon, FindingCollector findings) {
    List<ImageShell> shells =
        entry.inToolsImage()
            ? List.of(ImageShell.BUSYBOX_ALONE)
            : entry.context().images().stream().map(ImageShell::of).toList();
    if (shells.contains(ImageShell.BUSYBOX_ALONE)) {
      firstUseOfBash(entry).ifPresent(place -> reportNoBash(entry, place, findings));
    }
    if (!shells.isEmpty() && !shells.stream().anyMatch(shell -> shell != ImageShell.BASH)) {
      return;
    }

    for (ScriptRun run : entry.trace().runs()) {
      if (SMALL_SHELLS.contains(run.shell()) && !run.script().bashisms().isEmpty()) {
        Set<String> called =
            entry
                .trace()
                .live()
                .filter(TraceStep::followed)
                .map(TraceStep::program)
                .collect(Collectors.toSet());
        boolean dash = run.shell().equals("dash") || shells.contains(ImageShell.DASH);
        run.script().bashisms().stream()
            .filter(each -> dash || !each.busyBoxKnows())
            .filter(each -> each.function().isEmpty() || called.contains(each.function()))
            .findFirst()
            .ifPresent(
                bashism ->
                    reportSyntax(entry, run, bashism, findings)
                        .fix(lacksBash(entry) ? Optional.empty() : ScriptFixes.bash(entry, run))
                        .atMost(mayBeBash(shells, entry, addon) ? Severity.NOTE : Severity.ERROR));
      }
    }
  }

  private static boolean lacksBash(EntryPoint entry) {
    return entry.inToolsImage() || entry.context().images().stream().anyMatch(ImageShell::isSmall);
  }

  /** Many engines ship on RPM-based systems, where sh is bash. Images of tools seldom do. */
  private static boolean mayBeBash(List<ImageShell> shells, EntryPoint entry, Addon addon) {
    return shells.stream()
            .allMatch(shell -> shell == ImageShell.UNKNOWN || shell == ImageShell.BASH)
        && (entry.trigger() == EntryPoint.Trigger.JOB
            || entry.context().images().stream().allMatch(image -> isEngine(image, entry, addon)));
  }

  private static boolean isEngine(String image, EntryPoint entry, Addon addon) {
    return Stream.concat(addon.definition(entry.owner()).stream(), addon.definitions().stream())
        .anyMatch(
            each ->
                each.containers().stream()
                    .limit(1)
                    .anyMatch(first -> each.imagesOf(first).contains(image)));
  }

  private static Optional<Place> firstUseOfBash(EntryPoint entry) {
    return entry.trace().runs().stream()
        .filter(run -> run.shell().equals("bash") && !run.reachability().dependsOn("bash"))
        .map(ScriptRun::from)
        .findFirst()
        .or(
            () ->
                entry.commandLine().stream()
                    .limit(1)
                    .filter(word -> word.text().matches("(/usr)?(/bin/)?bash"))
                    .map(Place::of)
                    .findFirst());
  }

  private static void reportNoBash(EntryPoint entry, Place place, FindingCollector findings) {
    boolean tools = entry.inToolsImage();
    FindingCollector.Draft finding =
        ScriptFindings.at(
                findings,
                tools ? Severity.ERROR : Severity.WARNING,
                place,
                "%s needs bash, but %s, which has none",
                entry.title(),
                tools
                    ? "with no action image it runs in KubeBlocks' tools image"
                    : "runs in a BusyBox or Alpine image")
            .effect("the command cannot start: \"bash: not found\"")
            .help((tools ? ACTION_IMAGE : "use an image with bash") + "; or write it for `sh`");
    if (tools) {
      finding.unlessSupplied(ResourceKind.COMPONENT_VERSION);
    }
  }

  private static FindingCollector.Draft reportSyntax(
      EntryPoint entry, ScriptRun run, Bashism bashism, FindingCollector findings) {
    Place place = bashism.remark().in(run.holder());
    boolean tools = entry.inToolsImage();
    FindingCollector.Draft finding =
        ScriptFindings.at(
                findings,
                tools ? Severity.ERROR : Severity.WARNING,
                place,
                "%s uses %s, but is read by `%s`",
                ScriptFindings.script(entry, place),
                bashism.remark().what(),
                run.shell())
            .effect(
                tools
                    ? "BusyBox's shell stops with an error"
                    : "the shell stops with an error, unless the image's `sh` is bash")
            .help(
                tools
                    ? "write it for `sh`; or run it with bash, and " + ACTION_IMAGE
                    : "run it with bash, or write it for `sh`");
    return tools
        ? finding.unlessSupplied(ResourceKind.COMPONENT_VERSION, Severity.WARNING)
        : finding;
  }
}
