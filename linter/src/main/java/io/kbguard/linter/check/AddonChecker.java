package io.kbguard.linter.check;

import io.kbguard.linter.LintOptions;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.git.BaseCommit;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.load.ObjectCount;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.render.RenderedAddon;
import io.kbguard.linter.render.Renderer;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.structure.ImmutableChange;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the rules on an addon, and on its version in the base commit. It is thread-safe. */
public final class AddonChecker {
  private static final Pattern PRE_RELEASE = Pattern.compile("(?:^|-)v?\\d+\\.\\d+\\.\\d+-");

  private final LintOptions options;
  private final Project project;
  private final Optional<BaseCommit> base;
  private final NeighbourLookup neighboursAtBase;
  private final Renderer renderer;
  private final Checker rules;

  public AddonChecker(
      LintOptions options,
      Project project,
      Optional<BaseCommit> base,
      NeighbourLookup neighboursAtBase,
      Renderer renderer) {
    this.neighboursAtBase = neighboursAtBase;
    this.options = options;
    this.project = project;
    this.base = base;
    this.renderer = renderer;
    this.rules = new Checker(options.schemas(), List.copyOf(options.customRules()));
  }

  /** A fault in kbguard's own code fails this addon alone. */
  public CheckResult check(AddonSource addon, Neighbours neighbours) {
    try {
      Optional<AddonSource> old = base.flatMap(commit -> commit.versionOf(addon));
      RenderedAddon rendered = renderer.render(addon);
      DiagnosticCollector found = findingsOf(addon, rendered, project, neighbours, old);
      List<Diagnostic> diagnostics = found.diagnostics();
      return new CheckResult(
          count(addon, rendered),
          rendered.sets().stream()
              .map(set -> targetOf(set, addon, neighbours).version())
              .distinct()
              .toList(),
          diagnostics,
          found.waived(),
          rendered.failures(),
          found.dependsOnDate(),
          base.map(commit -> atBase(addon, commit, diagnostics)).orElse(CheckResult.AtBase.ABSENT));
    } catch (RuntimeException | StackOverflowError e) {
      return CheckResult.failed(LintReport.Failure.internal(addon.path(), e));
    }
  }

  /** {@code old} is the version that the addon replaces. */
  private DiagnosticCollector findingsOf(
      AddonSource addon,
      RenderedAddon rendered,
      Project home,
      Neighbours neighbours,
      Optional<AddonSource> old) {
    DiagnosticCollector found = new DiagnosticCollector(addon, home, options);
    for (ManifestSet set : rendered.sets()) {
      // Each folder of manifests is an addon of its own; a chart's sets are all the same one.
      Stream<String> siblings =
          rendered.sets().stream()
              .filter(other -> !addon.isChart() && !other.equals(set))
              .flatMap(ManifestSet::definitionNames);
      Addon.Surroundings around =
          new Addon.Surroundings(
              set.templateNames(),
              Stream.concat(neighbours.definitions().stream(), siblings).toList(),
              old.map(version -> replacedBy(set, version)).orElse(List.of()));
      Target target = targetOf(set, addon, neighbours);
      Addon own = new Addon(set.resources(), target, set.scope(), around);
      Addon used =
          new Addon(neighbours.catalog().objects(), set.resources(), target, set.scope(), around);
      for (Finding finding : rules.check(own, used)) {
        found.add(
            isChangeToPreRelease(finding, addon, old)
                ? finding.withSeverity(Severity.WARNING)
                : finding,
            set);
      }
    }
    found.addWaiverProblems(rendered, !neighbours.definitions().isEmpty());
    return found;
  }

  private static Target targetOf(ManifestSet set, AddonSource addon, Neighbours neighbours) {
    boolean tellsNothing =
        !addon.isChart() && set.target().guessed() && set.definitionNames().findAny().isEmpty();
    return tellsNothing ? neighbours.catalog().usualTarget().orElse(set.target()) : set.target();
  }

  /** Returns the old objects that those of a set replace: of the same values, or the same files. */
  private List<Resource> replacedBy(ManifestSet set, AddonSource old) {
    Project then = base.orElseThrow().project();
    Set<String> files = set.manifestPaths().map(project::relative).collect(Collectors.toSet());
    return renderer.render(old).sets().stream()
        .filter(
            each ->
                old.isChart()
                    ? each.values().content().equals(set.values().content())
                    : each.manifestPaths().map(then::relative).anyMatch(files::contains))
        .flatMap(each -> each.resources().stream())
        .toList();
  }

  private static boolean isChangeToPreRelease(
      Finding finding, AddonSource addon, Optional<AddonSource> old) {
    Stream<String> versions =
        addon.isChart()
            ? Stream.concat(Stream.of(addon), old.stream()).map(AddonSource::version)
            : Stream.of(finding.subject().node().get("metadata", "labels", "helm.sh/chart").text());
    return finding.rule().equals(ImmutableChange.ID)
        && versions.anyMatch(PRE_RELEASE.asPredicate());
  }

  /** The old findings only serve to excuse present ones, so a clean addon needs none. */
  private CheckResult.AtBase atBase(
      AddonSource addon, BaseCommit commit, List<Diagnostic> present) {
    Optional<AddonSource> old = commit.versionOf(addon);
    List<FindingIdentity> findings =
        old.filter(any -> !present.isEmpty()).stream()
            .map(
                each ->
                    findingsOf(
                        each,
                        renderer.render(each),
                        commit.project(),
                        neighboursAtBase.of(commit.hasUnchanged(addon) ? addon : each),
                        Optional.empty()))
            .flatMap(found -> found.diagnostics().stream())
            .map(Diagnostic::identity)
            .toList();
    boolean broken =
        commit.wasUnreadable(addon)
            || old.filter(each -> !renderer.render(each).failures().isEmpty()).isPresent();
    return new CheckResult.AtBase(findings, broken);
  }

  private static ObjectCount count(AddonSource addon, RenderedAddon rendered) {
    return rendered.sets().stream()
        .map(set -> ObjectCount.of(set.resources()))
        .reduce(ObjectCount.NONE, addon.isChart() ? ObjectCount::or : ObjectCount::and);
  }
}
