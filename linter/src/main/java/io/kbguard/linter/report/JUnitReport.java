package io.kbguard.linter.report;

import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * JUnit XML. A finding that blocks is a failure, any other is a skipped test, and an input that
 * could not be checked is an error.
 */
public final class JUnitReport {
  private final XMLStreamWriter xml;

  private JUnitReport(XMLStreamWriter xml) {
    this.xml = xml;
  }

  public static void write(LintReport report, PrintWriter out) {
    try {
      new JUnitReport(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out))
          .write(report);
      out.println();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(LintReport report) throws XMLStreamException {
    int cases = report.diagnostics().size() + report.failures().size();
    long blocking = report.diagnostics().stream().filter(report::blocks).count();
    xml.writeStartDocument("UTF-8", "1.0");
    start("testsuites");
    start(
        "testsuite",
        "name",
        "kbguard",
        "tests",
        String.valueOf(Math.max(1, cases)),
        "failures",
        String.valueOf(blocking),
        "errors",
        String.valueOf(report.failures().size()),
        "skipped",
        String.valueOf(report.diagnostics().size() - blocking));
    for (LintReport.Failure failure : report.failures()) {
      String path = report.fromRoot(failure.path());
      start(
          "testcase",
          "classname",
          path,
          "name",
          LintReport.COULD_NOT_CHECK + " " + report.fingerprint(failure),
          "file",
          path);
      outcome("error", failure.message(), List.of(ReportWording.failure(failure)));
    }
    for (Diagnostic diagnostic : report.diagnostics()) {
      Snippet at = diagnostic.location();
      String path = report.fromRoot(at.path());
      // Some viewers keep one test of each name.
      String name =
          diagnostic.rule()
              + " "
              + path
              + ":"
              + at.line()
              + " "
              + diagnostic.identity().fingerprint().substring(0, 8);
      start(
          "testcase",
          "classname",
          diagnostic.chart().isEmpty() ? path : diagnostic.chart(),
          "name",
          name,
          "file",
          path);
      outcome(
          report.blocks(diagnostic) ? "failure" : "skipped",
          diagnostic.severity() + ": " + diagnostic.message(),
          ReportWording.details(diagnostic));
    }
    // Some CI systems take a report with no test for a broken one.
    if (cases == 0) {
      start("testcase", "classname", "kbguard", "name", "no findings");
      xml.writeEndElement();
    }
    start("system-out");
    xml.writeCharacters(ReportWording.summary(report));
    xml.writeEndDocument();
    xml.flush();
  }

  /** Writes a test's result, and ends the test. */
  private void outcome(String element, String message, List<String> lines)
      throws XMLStreamException {
    start(element, "message", message);
    xml.writeCharacters(lines.stream().map(ReportWording::inert).collect(Collectors.joining("\n")));
    xml.writeEndElement();
    xml.writeEndElement();
  }

  private void start(String element, String... attributes) throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    for (int i = 0; i < attributes.length; i += 2) {
      xml.writeAttribute(attributes[i], Printable.line(attributes[i + 1]));
    }
  }
}
