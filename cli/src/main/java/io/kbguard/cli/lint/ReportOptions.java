package io.kbguard.cli.lint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.cli.Version;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.GitHubReport;
import io.kbguard.linter.report.GitLabReport;
import io.kbguard.linter.report.JUnitReport;
import io.kbguard.linter.report.JsonReport;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.report.SarifReport;
import io.kbguard.linter.report.TextReport;
import io.kbguard.rules.cel.CustomRule;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code lint} that say where its report goes, and in which form. */
final class ReportOptions {
  enum ReportFormat {
    TEXT,
    JSON,
    SARIF,
    GITHUB,
    GITLAB,
    JUNIT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  enum Colour {
    AUTO,
    ALWAYS,
    NEVER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "One of ${COMPLETION-CANDIDATES}. Default: text.")
  private ReportFormat format = ReportFormat.TEXT;

  @Option(
      names = "--report",
      paramLabel = "FORMAT=FILE",
      description = "Also write the report to a file. May be repeated.")
  private Map<ReportFormat, Path> files = Map.of();

  @Option(
      names = "--summary",
      paramLabel = "FILE",
      description =
          "Append a summary in Markdown. Default: $GITHUB_STEP_SUMMARY, with --format github.")
  private @Nullable Path summary;

  @Option(
      names = "--color",
      paramLabel = "WHEN",
      description = "auto (the default), always or never.")
  private Colour colour = Colour.AUTO;

  /** Prints the report in the chosen format. */
  void print(LintReport report, List<CustomRule> custom, PrintWriter out) {
    boolean coloured =
        format == ReportFormat.TEXT
            && (colour == Colour.ALWAYS || (colour == Colour.AUTO && Terminal.wantsColour()));
    write(format, report, custom, coloured, out);
    out.flush();
  }

  /** Writes the files that were asked for. */
  void save(LintReport report, List<CustomRule> custom, FileBoundary boundary) throws IOException {
    for (Map.Entry<ReportFormat, Path> file : files.entrySet()) {
      StringWriter text = new StringWriter();
      write(file.getKey(), report, custom, false, new PrintWriter(text));
      try {
        boundary.around(file.getValue()).write(file.getValue(), text.toString().getBytes(UTF_8));
      } catch (IOException e) {
        throw unwritten(file.getValue(), e);
      }
    }
    String ofJob = format == ReportFormat.GITHUB ? System.getenv("GITHUB_STEP_SUMMARY") : null;
    Path file = summary == null && ofJob != null && !ofJob.isEmpty() ? Path.of(ofJob) : summary;
    if (file != null) {
      try {
        boundary.around(file).append(file, GitHubReport.summary(report).getBytes(UTF_8));
      } catch (IOException e) {
        throw unwritten(file, e);
      }
    }
  }

  private static IOException unwritten(Path file, IOException cause) {
    return new IOException("cannot write " + file + ": " + cause.getMessage(), cause);
  }

  private static void write(
      ReportFormat format,
      LintReport report,
      List<CustomRule> custom,
      boolean coloured,
      PrintWriter out) {
    switch (format) {
      case TEXT -> new TextReport(out, coloured).write(report);
      case JSON -> JsonReport.write(report, out);
      case SARIF -> SarifReport.write(report, Version.number(), id -> textOf(id, custom), out);
      case GITHUB -> GitHubReport.write(report, out);
      case GITLAB -> GitLabReport.write(report, out);
      case JUNIT -> JUnitReport.write(report, out);
    }
  }

  private static SarifReport.RuleText textOf(String id, List<CustomRule> custom) {
    RulePage page = RulePage.of(id, custom);
    return new SarifReport.RuleText(page.summary(), page.text());
  }
}
