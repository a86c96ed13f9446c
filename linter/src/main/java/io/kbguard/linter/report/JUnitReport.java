package io.kbguard.linter.report;

import io.kbguard.linter.Report;
import io.kbguard.linter.source.Location;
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

  public static void write(Report report, PrintWriter out) {
    try {
      new JUnitReport(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out))
          .write(report);
      out.println();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(Report report) throws XMLStreamException {
    int cases = report.entries().size() + report.failures().size();
    long blocking = report.entries().stream().filter(report::blocks).count();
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
        String.valueOf(report.entries().size() - blocking));
    for (Report.Failure failure : report.failures()) {
      String path = report.fromRoot(failure.path());
      start(
          "testcase",
          "classname",
          path,
          "name",
          Report.COULD_NOT_CHECK + " " + report.fingerprint(failure),
          "file",
          path);
      outcome("error", failure.message(), List.of(Words.failure(failure)));
    }
    for (Report.Entry entry : report.entries()) {
      Location at = entry.location();
      String path = report.fromRoot(at.file().path());
      // Some viewers keep one test of each name.
      String name =
          entry.finding().rule()
              + " "
              + path
              + ":"
              + at.line()
              + " "
              + entry.identity().fingerprint().substring(0, 8);
      start(
          "testcase",
          "classname",
          entry.chart().isEmpty() ? path : entry.chart(),
          "name",
          name,
          "file",
          path);
      outcome(
          report.blocks(entry) ? "failure" : "skipped",
          entry.finding().severity() + ": " + entry.finding().message(),
          Words.details(entry));
    }
    // Some CI systems take a report with no test for a broken one.
    if (cases == 0) {
      start("testcase", "classname", "kbguard", "name", "no findings");
      xml.writeEndElement();
    }
    start("system-out");
    xml.writeCharacters(Words.summary(report));
    xml.writeEndDocument();
    xml.flush();
  }

  /** Writes a test's result, and ends the test. */
  private void outcome(String element, String message, List<String> lines)
      throws XMLStreamException {
    start(element, "message", message);
    xml.writeCharacters(lines.stream().map(Words::inert).collect(Collectors.joining("\n")));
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
