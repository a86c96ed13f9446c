package io.kbguard.cli.check;

import io.kbguard.cli.lint.Terminal;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Prints one report, or under {@code --watch} each that differs from the last. */
final class ReportPrinter {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  private final PrintWriter out;
  private final CheckCommand.Format format;
  private String last = "";

  ReportPrinter(PrintWriter out, CheckCommand.Format format) {
    this.out = out;
    this.format = format;
  }

  void print(Report report) {
    out.print(
        format == CheckCommand.Format.JSON ? json(report).toPrettyString() + "\n" : text(report));
    out.flush();
  }

  void update(Report report) {
    update(format == CheckCommand.Format.JSON ? json(report) + "\n" : text(report));
  }

  /** A failure takes the place of the last report, which must not pass for current. */
  void updateWithFailure(String cause) {
    update(
        format == CheckCommand.Format.JSON
            ? envelope(false).put("error", cause) + "\n"
            : Printable.line("Could not check: " + cause) + "\n");
  }

  private void update(String body) {
    boolean isText = format == CheckCommand.Format.TEXT;
    boolean redraws = isText && Terminal.showsOutput();
    if (redraws || !body.equals(last)) {
      String time = "At " + Instant.now().truncatedTo(ChronoUnit.SECONDS) + "\n";
      out.print((redraws ? CLEAR_SCREEN : "") + (isText ? time : "") + body);
      out.flush();
    }
    last = body;
  }

  /** Whether nobody reads the output any more. */
  boolean isClosed() {
    return out.checkError();
  }

  private static String text(Report report) {
    StringWriter text = new StringWriter();
    report.print(new PrintWriter(text));
    return text.toString();
  }

  private static ObjectNode json(Report report) {
    ObjectNode json = envelope(report.exitStatus() == 0);
    report.addTo(json);
    return json;
  }

  private static ObjectNode envelope(boolean safe) {
    return JsonNodeFactory.instance.objectNode().put("version", 1).put("safe", safe);
  }
}
