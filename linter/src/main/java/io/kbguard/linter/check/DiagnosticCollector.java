package io.kbguard.linter.check;

import io.kbguard.linter.LintOptions;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.render.RenderedAddon;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.reference.OverbroadPattern;
import io.kbguard.rules.structure.NotChecked;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Locates the findings of one addon, drops the waived ones, and merges those of one line. */
final class DiagnosticCollector {
  /** The findings that one line causes, in version variants or in objects of several kinds. */
  private record Occurrences(
      Finding first, Location at, Set<String> names, Set<String> valueSets) {}

  private final AddonSource addon;
  private final Project project;
  private final Waivers waivers;
  private final Map<List<Object>, Occurrences> byLine = new LinkedHashMap<>();
  private final Set<List<Object>> waived = new HashSet<>();
  private boolean lacksAnAddon;

  DiagnosticCollector(AddonSource addon, Project project, LintOptions options) {
    this.addon = addon;
    this.project = project;
    this.waivers = new Waivers(options, project.config());
  }

  void add(Finding finding, ManifestSet set) {
    lacksAnAddon |= finding.rule().equals(NotChecked.ID) && finding.subject().isWrittenByUsers();
    Location at = set.locate(finding.place());
    if (waivers.waive(finding, at, set)) {
      waived.add(key(finding, at));
    } else {
      keep(finding, at, set.values().name());
    }
  }

  /** Adds what is wrong with the waivers, once every finding has been offered to them. */
  void addWaiverProblems(RenderedAddon rendered, boolean selectsNeighbours) {
    Set<String> undecided = new HashSet<>(lacksAnAddon ? Checker.NEED_THE_ADDON : Set.of());
    if (!selectsNeighbours) {
      undecided.add(OverbroadPattern.ID);
    }
    waivers
        .problems(rendered, undecided)
        .forEach(problem -> keep(problem.finding(), problem.at(), ""));
  }

  int waived() {
    return waived.size();
  }

  private void keep(Finding finding, Location at, String valueSet) {
    Occurrences same =
        byLine.computeIfAbsent(
            key(finding, at),
            key -> new Occurrences(finding, at, new LinkedHashSet<>(), new LinkedHashSet<>()));
    same.names().add(finding.subject().name());
    same.valueSets().add(valueSet);
  }

  private static List<Object> key(Finding finding, Location at) {
    return List.of(
        at.file().path(),
        at.line(),
        at.column(),
        finding.severity(),
        finding.rule(),
        Finding.withoutVersions(finding.message()));
  }

  List<Diagnostic> diagnostics() {
    List<Occurrences> sorted = new ArrayList<>(byLine.values());
    sorted.sort(
        Comparator.comparing((Occurrences same) -> same.at().file().path())
            .thenComparing(same -> same.at().line())
            .thenComparing(same -> same.at().column()));
    FindingIdentity.Factory identities = new FindingIdentity.Factory(addon.id(), addon.version());
    List<Diagnostic> diagnostics = new ArrayList<>();
    for (Occurrences same : sorted) {
      diagnostics.add(
          Diagnostic.of(
              same.first(),
              addon.name(),
              same.at(),
              same.names().stream().skip(1).toList(),
              same.valueSets().contains("") ? List.of() : List.copyOf(same.valueSets()),
              identities.of(same.first(), project.relative(same.at().file().path()), same.at())));
    }
    return diagnostics;
  }

  boolean dependsOnDate() {
    return waivers.haveAskedTheDate();
  }
}
