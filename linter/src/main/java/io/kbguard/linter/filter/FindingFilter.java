package io.kbguard.linter.filter;

import com.google.common.collect.Maps;
import io.kbguard.linter.LintRequest;
import io.kbguard.linter.check.CheckResult;
import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.load.InputPaths;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.reference.OverbroadPattern;
import io.kbguard.rules.structure.NotChecked;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Drops the findings that are in the baseline, that are not new, or that the settings switch off.
 */
public final class FindingFilter {
  private final LintRequest request;
  private final Project project;
  private final Baseline baseline;

  public FindingFilter(LintRequest request, Project project, Baseline baseline) {
    this.request = request;
    this.project = project;
    this.baseline = baseline;
  }

  /** The baseline and the base commit each see all findings, so that neither counts twice. */
  public LintReport report(CheckedInputs checked, List<String> remarks) {
    List<Diagnostic> all = checked.diagnostics();
    List<Diagnostic> unaccepted = FindingIdentity.compare(all, baseline.findings()).unknown();
    Set<Diagnostic> fresh =
        Set.copyOf(FindingIdentity.compare(all, checked.findingsAtBase()).unknown());
    List<Diagnostic> kept = unaccepted.stream().filter(fresh::contains).toList();
    List<Diagnostic> shown =
        Stream.concat(kept.stream(), baseline.asStale(staleEntries(checked), project).stream())
            .flatMap(diagnostic -> withConfiguredSeverity(diagnostic).stream())
            .toList();

    Map<AddonSource, CheckResult> results = checked.results();
    return new LintReport(
        shown,
        checked.failures(),
        charts(Maps.filterValues(results, result -> result.count().objects() > 0).keySet()),
        results.values().stream().mapToInt(result -> result.count().objects()).sum(),
        results.entrySet().stream()
            .filter(each -> each.getValue().count().objects() > 0)
            .flatMap(
                each ->
                    each.getValue().targets().stream()
                        .map(target -> new LintReport.Judged(each.getKey().name(), target)))
            .toList(),
        checked.skipped(),
        new LintReport.Filtering(
            project.root(),
            request.failOn(),
            results.values().stream().mapToInt(CheckResult::waived).sum(),
            all.size() - unaccepted.size(),
            unaccepted.size() - kept.size(),
            charts(checked.unaffected()),
            Stream.concat(notCompared(results), remarks.stream()).toList()));
  }

  private static int charts(Collection<AddonSource> addons) {
    return (int) addons.stream().filter(AddonSource::isChart).count();
  }

  private static Stream<String> notCompared(Map<AddonSource, CheckResult> results) {
    return Maps.filterValues(results, result -> result.atBase().broken()).keySet().stream()
        .map(addon -> addon.path() + " did not render before the change, so it was not compared.");
  }

  private Optional<Diagnostic> withConfiguredSeverity(Diagnostic diagnostic) {
    return project
        .config()
        .severities()
        .getOrDefault(diagnostic.rule(), Optional.of(diagnostic.severity()))
        .map(diagnostic::withSeverity);
  }

  /** Returns the baseline's entries. One of version 1 gives way to the finding that it matches. */
  public List<FindingIdentity> upgradedEntries(CheckedInputs checked) {
    Map<FindingIdentity, FindingIdentity> present =
        FindingIdentity.compare(checked.diagnostics(), baseline.findings()).present();
    return baseline.findings().stream()
        .map(entry -> entry.about().isEmpty() ? present.getOrDefault(entry, entry) : entry)
        .toList();
  }

  /** Returns the findings that the baseline lacks, unless their rule is switched off. */
  public List<FindingIdentity> missingEntries(CheckedInputs checked) {
    return FindingIdentity.compare(checked.diagnostics(), baseline.findings()).unknown().stream()
        .filter(diagnostic -> withConfiguredSeverity(diagnostic).isPresent())
        .map(Diagnostic::identity)
        .toList();
  }

  /** Returns the baseline's entries that match nothing, though this run would have found them. */
  public List<FindingIdentity> staleEntries(CheckedInputs checked) {
    Set<String> seen = ids(checked.results().keySet());
    Set<String> skipped = ids(checked.unaffected());
    Set<List<String>> unchecked =
        checked.diagnostics().stream()
            .map(Diagnostic::identity)
            .filter(note -> note.rule().equals(NotChecked.ID))
            .map(FindingFilter::inputOf)
            .collect(Collectors.toSet());
    Set<String> definitions =
        checked.definitions().stream().map(Finding::withoutVersions).collect(Collectors.toSet());
    return FindingIdentity.compare(checked.diagnostics(), baseline.findings()).gone().stream()
        .filter(entry -> checked.failures().isEmpty() && !skipped.contains(entry.chart()))
        .filter(
            entry ->
                entry.chart().isEmpty()
                    ? isAskedFor(entry.file())
                    : seen.contains(entry.chart()) || isAskedFor(entry.chart()))
        .filter(
            entry -> !lacksItsAddon(entry, unchecked) && !lacksItsNeighbours(entry, definitions))
        .toList();
  }

  /** Whether it is about a Cluster or a request that this run could not check against its addon. */
  private static boolean lacksItsAddon(FindingIdentity entry, Set<List<String>> unchecked) {
    return Checker.NEED_THE_ADDON.contains(entry.rule()) && unchecked.contains(inputOf(entry));
  }

  /** Names a finding's chart, or else its file. */
  private static List<String> inputOf(FindingIdentity finding) {
    return List.of(finding.chart(), finding.chart().isEmpty() ? finding.file() : "");
  }

  /** Whether it names definitions that may be in a chart which this run has left out. */
  private boolean lacksItsNeighbours(FindingIdentity entry, Set<String> seen) {
    return entry.rule().equals(OverbroadPattern.ID)
        && !isAskedFor(".")
        && !seen.containsAll(entry.terms().stream().skip(1).toList());
  }

  private static Set<String> ids(Collection<AddonSource> addons) {
    return addons.stream().map(AddonSource::id).collect(Collectors.toSet());
  }

  private boolean isAskedFor(String path) {
    return request.paths().stream()
        .map(argument -> argument.equals("-") ? InputPaths.STDIN : project.relative(argument))
        .anyMatch(
            asked ->
                (path + "/").startsWith(asked + "/")
                    || (asked.equals(".")
                        && !path.startsWith("/")
                        && !path.equals(InputPaths.STDIN)));
  }
}
