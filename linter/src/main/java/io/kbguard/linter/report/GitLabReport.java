package io.kbguard.linter.report;

import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.io.PrintWriter;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** GitLab's code quality report. */
public final class GitLabReport {
  private GitLabReport() {}

  public static void write(LintReport report, PrintWriter out) {
    ArrayNode issues = JsonNodeFactory.instance.arrayNode();
    for (LintReport.Failure failure : report.failures()) {
      ObjectNode issue =
          issues
              .addObject()
              .put("check_name", LintReport.COULD_NOT_CHECK)
              .put("description", ReportWording.failure(failure))
              .put("severity", "blocker")
              .put("fingerprint", report.fingerprint(failure));
      locate(issue, report.fromRoot(failure.path()), 1);
    }
    for (Diagnostic diagnostic : report.diagnostics()) {
      ObjectNode issue =
          issues
              .addObject()
              .put("check_name", diagnostic.rule())
              .put(
                  "description",
                  Printable.line(diagnostic.message() + ". Help: " + diagnostic.help()))
              .put("severity", severity(diagnostic.severity()))
              .put("fingerprint", diagnostic.identity().fingerprint());
      locate(issue, report.fromRoot(diagnostic.location().path()), diagnostic.location().line());
    }
    out.println(issues.toPrettyString());
  }

  private static String severity(Severity severity) {
    return switch (severity) {
      case ERROR -> "critical";
      case WARNING -> "minor";
      case NOTE -> "info";
    };
  }

  private static void locate(ObjectNode issue, String path, int line) {
    issue.putObject("location").put("path", path).putObject("lines").put("begin", line);
  }
}
