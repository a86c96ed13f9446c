package io.kbguard.linter.report;

import io.kbguard.linter.Report;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.io.PrintWriter;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** GitLab's code quality report. */
public final class GitLabReport {
  private GitLabReport() {}

  public static void write(Report report, PrintWriter out) {
    ArrayNode issues = JsonNodeFactory.instance.arrayNode();
    for (Report.Failure failure : report.failures()) {
      ObjectNode issue =
          issues
              .addObject()
              .put("check_name", Report.COULD_NOT_CHECK)
              .put("description", Words.failure(failure))
              .put("severity", "blocker")
              .put("fingerprint", report.fingerprint(failure));
      locate(issue, report.fromRoot(failure.path()), 1);
    }
    for (Report.Entry entry : report.entries()) {
      Finding finding = entry.finding();
      ObjectNode issue =
          issues
              .addObject()
              .put("check_name", finding.rule())
              .put("description", Printable.line(finding.message() + ". Help: " + finding.help()))
              .put("severity", severity(finding.severity()))
              .put("fingerprint", entry.identity().fingerprint());
      locate(issue, report.fromRoot(entry.location().file().path()), entry.location().line());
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
