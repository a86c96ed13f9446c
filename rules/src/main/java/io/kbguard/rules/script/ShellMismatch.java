package io.kbguard.rules.script;

import io.kbguard.rules.Findings;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.shell.Bashism;
import io.kbguard.rules.shell.Blame;
import io.kbguard.rules.shell.Entry;
import io.kbguard.rules.shell.EntryRule;
import io.kbguard.rules.shell.Run;
import io.kbguard.rules.shell.Step;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A script that needs bash, where there is none or where {@code sh} reads it. */
public final class ShellMismatch implements EntryRule {
  private static final Set<String> SMALL_SHELLS = Set.of("sh", "ash", "dash");
  private static final String ACTION_IMAGE =
      "give the actions an image with bash, in `exec.image` or under an action's name in the"
          + " ComponentVersion";

  @Override
  public String id() {
    return "shell-mismatch";
  }

  @Override
  public void check(Entry entry, Addon addon, Findings findings) {
    List<ImageShell> shells =
        entry.inToolsImage()
            ? List.of(ImageShell.BUSYBOX_ALONE)
            : entry.site().images().stream().map(ImageShell::of).toList();
    if (shells.contains(ImageShell.BUSYBOX_ALONE)) {
      firstUseOfBash(entry).ifPresent(place -> reportNoBash(entry, place, findings));
    }
    if (!shells.isEmpty() && !shells.stream().anyMatch(shell -> shell != ImageShell.BASH)) {
      return;
    }

    for (Run run : entry.trace().runs()) {
      if (SMALL_SHELLS.contains(run.shell()) && !run.script().bashisms().isEmpty()) {
        Set<String> called =
            entry
                .trace()
                .live()
                .filter(Step::followed)
                .map(Step::program)
                .collect(Collectors.toSet());
        boolean dash = run.shell().equals("dash") || shells.contains(ImageShell.DASH);
        run.script().bashisms().stream()
            .filter(each -> dash || !each.busyBoxKnows())
            .filter(each -> each.function().isEmpty() || called.contains(each.function()))
            .findFirst()
            .ifPresent(
                bashism ->
                    reportSyntax(entry, run, bashism, findings)
                        .atMost(mayBeBash(shells, entry, addon) ? Severity.NOTE : Severity.ERROR));
      }
    }
  }

  /** Many engines ship on RPM-based systems, where sh is bash. Images of tools seldom do. */
  private static boolean mayBeBash(List<ImageShell> shells, Entry entry, Addon addon) {
    return shells.stream()
            .allMatch(shell -> shell == ImageShell.UNKNOWN || shell == ImageShell.BASH)
        && (entry.role() == Entry.Role.JOB
            || entry.site().images().stream().allMatch(image -> isEngine(image, entry, addon)));
  }

  private static boolean isEngine(String image, Entry entry, Addon addon) {
    return Stream.concat(addon.definition(entry.owner()).stream(), addon.definitions().stream())
        .anyMatch(
            each ->
                each.containers().stream()
                    .limit(1)
                    .anyMatch(first -> each.imagesOf(first).contains(image)));
  }

  private static Optional<Place> firstUseOfBash(Entry entry) {
    return entry.trace().runs().stream()
        .filter(run -> run.shell().equals("bash") && !run.reach().dependsOn("bash"))
        .map(Run::from)
        .findFirst()
        .or(
            () ->
                entry.commandLine().stream()
                    .limit(1)
                    .filter(word -> word.text().matches("(/usr)?(/bin/)?bash"))
                    .map(Place::of)
                    .findFirst());
  }

  private static void reportNoBash(Entry entry, Place place, Findings findings) {
    boolean tools = entry.inToolsImage();
    Findings.Draft finding =
        Blame.at(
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
      finding.unlessSupplied(Kind.COMPONENT_VERSION);
    }
  }

  private static Findings.Draft reportSyntax(
      Entry entry, Run run, Bashism bashism, Findings findings) {
    Place place = bashism.remark().in(run.holder());
    boolean tools = entry.inToolsImage();
    Findings.Draft finding =
        Blame.at(
                findings,
                tools ? Severity.ERROR : Severity.WARNING,
                place,
                "%s uses %s, but is read by `%s`",
                Blame.script(entry, place),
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
    return tools ? finding.unlessSupplied(Kind.COMPONENT_VERSION, Severity.WARNING) : finding;
  }
}
