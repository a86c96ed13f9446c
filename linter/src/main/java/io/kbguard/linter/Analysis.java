package io.kbguard.linter;

import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.ResourceKind;
import java.util.List;
import java.util.stream.Stream;

/** A run's report, with what it was made from. */
public record Analysis(
    Project project, LintOptions options, CheckedInputs checked, LintReport report) {
  /** Returns the objects that were checked. */
  public List<ManifestSet> sets() {
    return checked.results().keySet().stream()
        .flatMap(addon -> checked.renderer().render(addon).sets().stream())
        .toList();
  }

  /** Whether admission would deny the object of a finding, whatever its comments say. */
  public boolean isDeniedAtAdmission(Diagnostic finding) {
    return finding.severity() == Severity.ERROR
        && options.enforcedUnder(project.config()).test(finding.rule())
        && Stream.of(ResourceKind.values())
            .anyMatch(kind -> kind.toString().equals(finding.kind()) && kind.isJudgedAtAdmission());
  }
}
