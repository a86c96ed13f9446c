package io.kbguard.linter.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ReportsTest {
  private static final String SOURCE =
      "kind: ComponentDefinition\nmetadata: {name: db-8}\njoin:\n  preCondition: RuntimeReady\n";

  @Test
  void textShowsTheExcerptTheCycleTheEffectAndTheWayOut() throws SyntaxException {
    assertThat(text(report(SOURCE, 4, 17, "the join waits"), false))
        .isEqualTo(
            """
            error[join-deadlock]: the join waits
             --> db/templates/cmpd.yaml:4:17
              |
            3 | join:
            4 |   preCondition: RuntimeReady
              |                 ^^^^^^^^^^^^
              = in: ComponentDefinition db-8 and 1 more
              = cycle: 1. the join waits for the pod
                       2. the pod waits for the join (back to 1)
              = effect: a scale-out never ends
              = help: remove the field

            could not check other
              Helm cannot render it:
              no password

            Checked 2 objects in 1 chart: 1 error. Could not check 1 input.
            For more on a rule, run: kbguard explain join-deadlock
            """);
  }

  @Test
  void colourAddsNothingButEscapeSequences() throws SyntaxException {
    LintReport report = report(SOURCE, 4, 17, "the join waits");
    assertThat(text(report, true)).startsWith("\033[1;31merror");
    assertThat(text(report, true).replaceAll("\033\\[[0-9;]*m", "")).isEqualTo(text(report, false));
  }

  @Test
  void controlCharactersAreSpeltOutAndTheCaretStaysUnderItsText() throws SyntaxException {
    String text = text(report("a:\t\033[2J RuntimeReady\n", 1, 9, "x\033]0;y\n\u202e"), false);
    assertThat(text)
        .doesNotContain("\033", "\u202e")
        .contains("x\\u001b]0;y\\n\\u202e")
        .contains("1 | a: \\u001b[2J RuntimeReady\n  |              ^^^^^^^^^^^^\n");
  }

  @Test
  void aLongLineIsCutAroundTheCaret() throws SyntaxException {
    String line = "x".repeat(5000) + "RuntimeReady" + "x".repeat(5000);
    List<String> lines = text(report(line, 1, 5001, "long"), false).lines().toList();
    assertThat(lines.get(3)).hasSizeLessThan(160);
    assertThat(lines.get(4).indexOf('^')).isEqualTo(lines.get(3).indexOf("RuntimeReady"));
  }

  @Test
  void jsonHasTheDocumentedFields() throws SyntaxException {
    StringWriter out = new StringWriter();
    JsonReport.write(report(SOURCE, 4, 17, "a \"quoted\"\nname"), new PrintWriter(out));
    assertThat(JsonMapper.shared().readTree(out.toString()))
        .isEqualTo(
            JsonMapper.shared()
                .readTree(
                    """
                    {"version": 1,
                     "findings": [{
                       "rule": "join-deadlock", "severity": "error", "message": "a \\"quoted\\"\\nname",
                       "effect": "a scale-out never ends", "help": "remove the field", "chart": "db",
                       "kind": "ComponentDefinition", "name": "db-8", "alsoIn": ["db-9"],
                       "file": "db/templates/cmpd.yaml", "line": 4, "column": 17,
                       "fingerprint": "ae44e6c1c08c16bc597d2dd618fefddd",
                       "cycle": ["the join waits for the pod", "the pod waits for the join"]}],
                     "failures": [{"path": "other", "message": "Helm cannot render it:\\nno password"}],
                     "targets": [], "skipped": [],
                     "notShown": {"baselined": 0, "notNew": 0, "waived": 0, "unaffectedCharts": 0}}
                    """));
  }

  private static LintReport report(String source, int line, int column, String message)
      throws SyntaxException {
    Node object = Documents.read(SOURCE).get(0);
    Finding finding =
        new Finding(
            "join-deadlock",
            Severity.ERROR,
            message,
            "a scale-out never ends",
            "remove the field",
            List.of("the join waits for the pod", "the pod waits for the join"),
            new Resource(object),
            List.of(),
            Place.of(object));
    Location at = new Location(new SourceFile("db/templates/cmpd.yaml", source), line, column, 12);
    return SampleReports.of(
        List.of(SampleReports.diagnostic(finding, "db", at, List.of("db-9"))),
        List.of(new LintReport.Failure("other", "Helm cannot render it:\nno password")),
        1,
        2);
  }

  private static String text(LintReport report, boolean colour) {
    StringWriter out = new StringWriter();
    new TextReport(new PrintWriter(out), colour).write(report);
    return out.toString();
  }
}
