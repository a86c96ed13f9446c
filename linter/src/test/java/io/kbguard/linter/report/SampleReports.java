package io.kbguard.linter.report;

import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
import java.nio.file.Path;
import java.util.List;

/** Reports with any text in them, for the tests of the formats. */
final class SampleReports {
  private SampleReports() {}

  static LintReport of(
      List<Diagnostic> diagnostics, List<LintReport.Failure> failures, int charts, int objects) {
    return new LintReport(
        diagnostics,
        failures,
        charts,
        objects,
        List.of(),
        List.of(),
        LintReport.Filtering.none(Path.of("").toAbsolutePath()));
  }

  static Diagnostic diagnostic(Finding finding, String chart, Location at, List<String> alsoIn) {
    FindingIdentity identity =
        new FindingIdentity.Factory(chart, "").of(finding, at.file().path(), at);
    return Diagnostic.of(finding, chart, at, alsoIn, List.of(), identity);
  }
}
