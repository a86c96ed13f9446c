package io.kbguard.linter.report;

import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Workflow commands that GitHub Actions shows as annotations, and a job summary in Markdown. */
public final class GitHubReport {
  // GitHub drops a summary of more than 1 MiB.
  private static final int MAX_ROWS = 100;
  private static final int LONGEST_CELL = 500;
  private static final Pattern PUNCTUATION = Pattern.compile("[\\p{Punct}&&[^,;/'\"-]]");
  private static final Pattern QUOTED = Pattern.compile("&#96;(.+?)&#96;");

  private GitHubReport() {}

  public static void write(LintReport report, PrintWriter out) {
    for (LintReport.Failure failure : report.failures()) {
      out.printf(
          "::error file=%s,title=kbguard could not check::%s\n",
          property(report.fromRoot(failure.path())), data(ReportWording.failure(failure)));
    }
    for (Diagnostic diagnostic : worstFirst(report)) {
      Snippet at = diagnostic.location();
      out.print(
          "::"
              + (diagnostic.severity() == Severity.NOTE ? "notice" : diagnostic.severity())
              + " file="
              + property(report.fromRoot(at.path()))
              + ",line="
              + at.line()
              + ",col="
              + at.column()
              + ",title="
              + property("kbguard " + diagnostic.rule())
              + "::"
              + data(String.join("\n", ReportWording.details(diagnostic)))
              + "\n");
    }
    report
        .filtering()
        .remarks()
        .forEach(remark -> out.println(ReportWording.inert(Printable.line(remark))));
    out.println(ReportWording.summary(report));
  }

  public static String summary(LintReport report) {
    String verdict = List.of("passed", "failed", "could not check").get(report.exitCode());
    StringBuilder text = new StringBuilder("### kbguard: " + verdict + "\n\n");
    text.append(ReportWording.summary(report)).append("\n\n");
    report.filtering().remarks().forEach(remark -> text.append(cell(remark)).append("\n\n"));
    List<String> rows = new ArrayList<>();
    for (LintReport.Failure failure : report.failures()) {
      rows.add(
          row(
              "error",
              LintReport.COULD_NOT_CHECK,
              report.fromRoot(failure.path()),
              failure.message()));
    }
    for (Diagnostic diagnostic : worstFirst(report)) {
      rows.add(
          row(
              diagnostic.severity().toString(),
              diagnostic.rule(),
              report.fromRoot(diagnostic.location().path()) + ":" + diagnostic.location().line(),
              diagnostic.message() + ". Help: " + diagnostic.help()));
    }
    if (!rows.isEmpty()) {
      text.append("| Severity | Rule | Where | What |\n|---|---|---|---|\n");
      rows.stream().limit(MAX_ROWS).forEach(text::append);
      text.append(
          rows.size() > MAX_ROWS ? "\nThe log has " + (rows.size() - MAX_ROWS) + " more.\n" : "\n");
    }
    return text.toString();
  }

  /** GitHub shows only the first few annotations of a step. */
  private static List<Diagnostic> worstFirst(LintReport report) {
    return report.diagnostics().stream()
        .sorted(Comparator.comparing((Diagnostic diagnostic) -> diagnostic.severity()).reversed())
        .toList();
  }

  private static String row(String... cells) {
    return Stream.of(cells)
        .map(GitHubReport::cell)
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  /** A character reference is never markup. What a message has in backquotes becomes code. */
  private static String cell(String text) {
    String line = Printable.line(StringUtils.abbreviate(text, LONGEST_CELL));
    String escaped =
        PUNCTUATION.matcher(line).replaceAll(mark -> "&#" + (int) mark.group().charAt(0) + ";");
    return QUOTED.matcher(escaped).replaceAll("<code>$1</code>");
  }

  private static String data(String text) {
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A");
  }

  private static String property(String text) {
    return data(text).replace(":", "%3A").replace(",", "%2C");
  }
}
