package io.kbguard.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.GitHubReport;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.report.TextReport;
import io.kbguard.linter.source.Snippet;
import java.io.PrintWriter;
import java.io.Writer;

/** What holds of every report, whatever the input was. */
final class Reports {
  private Reports() {}

  static void assertSound(LintReport report) {
    for (LintReport.Failure failure : report.failures()) {
      assertThat(failure.message()).isNotBlank().doesNotContain("internal error");
    }
    for (Diagnostic entry : report.diagnostics()) {
      Snippet at = entry.location();
      assertThat(at.line()).isPositive();
      assertThat(at.column()).isPositive();
    }
    // These two cut excerpts out of the sources.
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    new TextReport(nowhere, true).write(report);
    GitHubReport.write(report, nowhere);
  }
}
