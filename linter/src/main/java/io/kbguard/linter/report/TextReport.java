package io.kbguard.linter.report;

import io.kbguard.linter.Report;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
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

  public void write(Report report) {
    report.entries().forEach(this::write);
    for (Report.Failure failure : report.failures()) {
      println(
          paint(colourOf(Severity.ERROR), "could not check")
              + " "
              + paint(BOLD, Printable.line(failure.path())));
      failure.message().lines().forEach(line -> println("  " + Printable.line(line)));
      out.println();
    }
    report.gating().remarks().forEach(remark -> println(Printable.line(remark)));
    println(paint(BOLD, Words.summary(report)));
    report.entries().stream()
        .map(Report.Entry::finding)
        .max(Comparator.comparing(Finding::severity))
        .ifPresent(
            finding -> println("For more on a rule, run: kbguard explain " + finding.rule()));
  }

  private void write(Report.Entry entry) {
    Finding finding = entry.finding();
    Location at = entry.location();
    String margin = " ".repeat(String.valueOf(at.line()).length());
    println(
        paint(colourOf(finding.severity()), finding.severity() + "[" + finding.rule() + "]")
            + paint(BOLD, ": " + Printable.line(finding.message())));
    println(
        margin
            + paint(FRAME, "--> ")
            + Printable.line(at.file().path())
            + ":"
            + at.line()
            + ":"
            + at.column());
    excerpt(at, margin, colourOf(finding.severity()));
    Words.subject(entry).ifPresent(subject -> note(margin, "in", subject));
    for (int i = 0; i < finding.chain().size(); i++) {
      String step =
          (i + 1)
              + ". "
              + finding.chain().get(i)
              + (i + 1 == finding.chain().size() ? " (back to 1)" : "");
      wrap(
          margin + (i == 0 ? paint(FRAME, " = ") + paint(BOLD, "cycle: ") : " ".repeat(10)),
          margin.length() + 13,
          step);
    }
    note(margin, "effect", finding.effect());
    note(margin, "help", finding.help());
    out.println();
  }

  private void excerpt(Location at, String margin, String caretColour) {
    String line = at.file().line(at.line());
    // A long line, such as minified JSON, is cut to the part around the caret.
    int column = Math.min(at.column() - 1, line.length());
    int from =
        column > LONGEST_EXCERPT / 2 && line.length() > LONGEST_EXCERPT
            ? column - LONGEST_EXCERPT / 4
            : 0;
    println(margin + paint(FRAME, " |"));
    if (from == 0 && !at.file().line(at.line() - 1).isBlank()) {
      println(
          paint(FRAME, ("%" + margin.length() + "d | ").formatted(at.line() - 1))
              + shown(at.file().line(at.line() - 1), 0));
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
    out.println(Words.inert(line));
  }

  private static String colourOf(Severity severity) {
    return COLOURS.getOrDefault(severity, BOLD);
  }

  private String paint(String style, String text) {
    return colour ? "\033[" + style + "m" + text + "\033[0m" : text;
  }
}
