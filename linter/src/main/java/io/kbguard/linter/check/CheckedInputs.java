package io.kbguard.linter.check;

import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.Renderer;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import java.util.List;
import java.util.Map;

/**
 * What a run has found, before it is filtered.
 *
 * @param results for each addon that was checked, in the order of the inputs
 * @param unaffected the addons that the change since the base commit cannot have harmed
 * @param definitions the names of all ComponentDefinitions that the run has seen
 * @param renderer gives the objects of these addons
 */
public record CheckedInputs(
    Map<AddonSource, CheckResult> results,
    List<AddonSource> unaffected,
    List<LintReport.Failure> failures,
    List<LintReport.Skipped> skipped,
    List<String> definitions,
    Renderer renderer) {
  public List<Diagnostic> diagnostics() {
    return results.values().stream().flatMap(result -> result.diagnostics().stream()).toList();
  }

  /** Returns what the checked addons had in the base commit. */
  public List<FindingIdentity> findingsAtBase() {
    return results.values().stream()
        .flatMap(result -> result.atBase().findings().stream())
        .toList();
  }
}
