package io.kbguard.linter.report;

import io.kbguard.linter.Report;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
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

  public static void write(Report report, PrintWriter out) {
    for (Report.Failure failure : report.failures()) {
      out.printf(
          "::error file=%s,title=kbguard could not check::%s\n",
          property(report.fromRoot(failure.path())), data(Words.failure(failure)));
    }
    for (Report.Entry entry : worstFirst(report)) {
      Finding finding = entry.finding();
      Location at = entry.location();
      out.print(
          "::"
              + (finding.severity() == Severity.NOTE ? "notice" : finding.severity())
              + " file="
              + property(report.fromRoot(at.file().path()))
              + ",line="
              + at.line()
              + ",col="
              + at.column()
              + ",title="
              + property("kbguard " + finding.rule())
              + "::"
              + data(String.join("\n", Words.details(entry)))
              + "\n");
    }
    report.gating().remarks().forEach(remark -> out.println(Words.inert(Printable.line(remark))));
    out.println(Words.summary(report));
  }

  public static String summary(Report report) {
    String verdict = List.of("passed", "failed", "could not check").get(report.exitCode());
    StringBuilder text = new StringBuilder("### kbguard: " + verdict + "\n\n");
    text.append(Words.summary(report)).append("\n\n");
    report.gating().remarks().forEach(remark -> text.append(cell(remark)).append("\n\n"));
    List<String> rows = new ArrayList<>();
    for (Report.Failure failure : report.failures()) {
      rows.add(
          row("error", Report.COULD_NOT_CHECK, report.fromRoot(failure.path()), failure.message()));
    }
    for (Report.Entry entry : worstFirst(report)) {
      Finding finding = entry.finding();
      rows.add(
          row(
              finding.severity().toString(),
              finding.rule(),
              report.fromRoot(entry.location().file().path()) + ":" + entry.location().line(),
              finding.message() + ". Help: " + finding.help()));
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
  private static List<Report.Entry> worstFirst(Report report) {
    return report.entries().stream()
        .sorted(Comparator.comparing((Report.Entry entry) -> entry.finding().severity()).reversed())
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
