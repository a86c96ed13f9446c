package io.kbguard.linter.report;

import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.Map;

/** The report for people: each finding with its excerpt, its effect and the way out. */
public final class TextReport {
  private static final int WIDTH = 100;
  private static final int LONGEST_EXCERPT = 140;
  private static final String BOLD = "1";
  private static final String FRAME = "1;34";
  private static final Map<Severity, String> COLOURS =
      Map.of(Severity.ERROR, "1;31", Severity.WARNING, "1;33", Severity.NOTE, "1;36");

  private final PrintWriter out;
  private final boolean colour;

  public TextReport(PrintWriter out, boolean colour) {
    this.out = out;
    this.colour = colour;
  }

  public void write(LintReport report) {
    report.diagnostics().forEach(this::write);
    for (LintReport.Failure failure : report.failures()) {
      println(
          paint(colourOf(Severity.ERROR), "could not check")
              + " "
              + paint(BOLD, Printable.line(failure.path())));
      failure.message().lines().forEach(line -> println("  " + Printable.line(line)));
      out.println();
    }
    report.filtering().remarks().forEach(remark -> println(Printable.line(remark)));
    ReportWording.targets(report).ifPresent(this::println);
    println(paint(BOLD, ReportWording.summary(report)));
    ReportWording.fixable(report).ifPresent(this::println);
    report.diagnostics().stream()
        .max(Comparator.comparing(Diagnostic::severity))
        .ifPresent(
            diagnostic -> println("For more on a rule, run: kbguard explain " + diagnostic.rule()));
  }

  private void write(Diagnostic diagnostic) {
    Snippet at = diagnostic.location();
    String margin = " ".repeat(String.valueOf(at.line()).length());
    println(
        paint(
                colourOf(diagnostic.severity()),
                diagnostic.severity() + "[" + diagnostic.rule() + "]")
            + paint(BOLD, ": " + Printable.line(diagnostic.message())));
    println(
        margin
            + paint(FRAME, "--> ")
            + Printable.line(at.path())
            + ":"
            + at.line()
            + ":"
            + at.column());
    excerpt(at, margin, colourOf(diagnostic.severity()));
    ReportWording.subject(diagnostic).ifPresent(subject -> note(margin, "in", subject));
    for (int i = 0; i < diagnostic.chain().size(); i++) {
      String step =
          (i + 1)
              + ". "
              + diagnostic.chain().get(i)
              + (i + 1 == diagnostic.chain().size() ? " (back to 1)" : "");
      wrap(
          margin + (i == 0 ? paint(FRAME, " = ") + paint(BOLD, "cycle: ") : " ".repeat(10)),
          margin.length() + 13,
          step);
    }
    note(margin, "effect", diagnostic.effect());
    note(margin, "help", diagnostic.help());
    diagnostic
        .fix()
        .ifPresent(
            fix -> note(margin, fix.isSafe() ? "fix" : "unsafe fix", ReportWording.fix(fix, at)));
    out.println();
  }

  private void excerpt(Snippet at, String margin, String caretColour) {
    String line = at.text();
    // A long line, such as minified JSON, is cut to the part around the caret.
    int column = Math.min(at.column() - 1, line.length());
    int from =
        column > LONGEST_EXCERPT / 2 && line.length() > LONGEST_EXCERPT
            ? column - LONGEST_EXCERPT / 4
            : 0;
    println(margin + paint(FRAME, " |"));
    if (from == 0 && !at.textAbove().isBlank()) {
      println(
          paint(FRAME, ("%" + margin.length() + "d | ").formatted(at.line() - 1))
              + shown(at.textAbove(), 0));
    }
    println(paint(FRAME, at.line() + " | ") + shown(line, from));
    int carets = Math.max(1, Math.min(at.length(), from + LONGEST_EXCERPT - column));
    println(
        margin
            + paint(FRAME, " | ")
            + " ".repeat(shown(line.substring(0, column), from).length())
            + paint(caretColour, "^".repeat(carets)));
  }

  private static String shown(String line, int from) {
    int to = Math.min(line.length(), from + LONGEST_EXCERPT);
    return (from > 0 ? "..." : "")
        + Printable.line(line.substring(from, to).replace('\t', ' '))
        + (to < line.length() ? "..." : "");
  }

  private void note(String margin, String label, String text) {
    wrap(
        margin + paint(FRAME, " = ") + paint(BOLD, label + ": "),
        margin.length() + label.length() + 5,
        text);
  }

  private void wrap(String prefix, int indent, String text) {
    StringBuilder line = new StringBuilder();
    String start = prefix;
    for (String word : Printable.line(text).split(" ")) {
      if (!line.isEmpty() && indent + line.length() + word.length() >= WIDTH) {
        println(start + line);
        line.setLength(0);
        start = " ".repeat(indent);
      }
      line.append(line.isEmpty() ? "" : " ").append(word);
    }
    println(start + line);
  }

  private void println(String line) {
    out.println(ReportWording.inert(line));
  }

  private static String colourOf(Severity severity) {
    return COLOURS.getOrDefault(severity, BOLD);
  }

  private String paint(String style, String text) {
    return colour ? "\033[" + style + "m" + text + "\033[0m" : text;
  }
}
