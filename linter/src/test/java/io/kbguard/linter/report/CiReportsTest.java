package io.kbguard.linter.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.URI;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class CiReportsTest {
  private static final String PLAIN = "plain";

  static Stream<String> hostileTexts() {
    return Stream.of(
        "a \"double\" and a 'single' \\ quote",
        "a\nb\r\nc\u2028d\u0085e",
        "x\n::error file=a::forged\n  ::stop-commands::x",
        "y".repeat(95) + " ::add-mask::a ##[error]b",
        "a,line=9::b 100%0A",
        "</failure>]]><img src=x onerror=alert(1)>&amp;",
        "[link](https://example.invalid) | cell | **bold** `</code>` @team {0}",
        "\033[31mred\u202e\u0001\ufffe");
  }

  /** Returns a finding and a failure, with one text wherever the user's can stand. */
  private static LintReport report(String text) {
    ObjectNode object = JsonNodeFactory.instance.objectNode().put("kind", text);
    object.putObject("metadata").put("name", text);
    Node node = JsonTrees.toNode(object);
    Finding finding =
        new Finding(
            "schema",
            Severity.ERROR,
            text,
            text,
            text,
            List.of(text),
            new Resource(node),
            List.of(),
            Place.of(node));
    Location at = new Location(new SourceFile(path(text), "first\n" + text), 2, 1, 1);
    return SampleReports.of(
        List.of(SampleReports.diagnostic(finding, text, at, List.of(text))),
        List.of(new LintReport.Failure(path(text), text)),
        1,
        1);
  }

  /** The JVM of a test may be unable to name a file outside ASCII. */
  private static String path(String text) {
    return "db/" + text.replaceAll("[^\\x01-\\x7e]|/", "_");
  }

  private static String written(Consumer<PrintWriter> format) {
    StringWriter out = new StringWriter();
    format.accept(new PrintWriter(out));
    return out.toString();
  }

  private static JsonNode sarif(LintReport report) {
    return JsonMapper.shared()
        .readTree(
            written(
                out ->
                    SarifReport.write(
                        report, "1", id -> new SarifReport.RuleText("S.", "Page"), out)));
  }

  private static List<String> schemaErrors(JsonNode sarif) {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
        .getSchema(CiReportsTest.class.getResourceAsStream("/schema/sarif-schema-2.1.0.json"))
        .validate(sarif)
        .stream()
        .map(Object::toString)
        .toList();
  }

  private static Document junit(LintReport report) throws Exception {
    return DocumentBuilderFactory.newDefaultInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader(written(out -> JUnitReport.write(report, out)))));
  }

  @Test
  void sarifHasLinesAndFingerprintsAndSaysThatTheRunFailed() {
    JsonNode log = sarif(report(PLAIN));
    JsonNode result = log.at("/runs/0/results/0");
    assertThat(result.at("/locations/0/physicalLocation/region/startLine").asInt()).isEqualTo(2);
    assertThat(result.path("partialFingerprints").path("kbguard/v1").asString())
        .isEqualTo(report(PLAIN).diagnostics().get(0).identity().fingerprint());
    assertThat(log.at("/runs/0/results/1/ruleId").asString()).isEqualTo("could-not-check");
    assertThat(log.at("/runs/0/invocations/0/executionSuccessful").asBoolean()).isFalse();

    ((ObjectNode) result).put("level", "fatal");
    assertThat(schemaErrors(log)).singleElement().asString().contains("level");
  }

  @Test
  void aCleanRunIsValidAndEmptyInEachFormat() throws Exception {
    LintReport clean = SampleReports.of(List.of(), List.of(), 1, 1);
    assertThat(schemaErrors(sarif(clean))).isEmpty();
    assertThat(sarif(clean).at("/runs/0/invocations/0/executionSuccessful").asBoolean()).isTrue();
    assertThat(junit(clean).getElementsByTagName("testcase").getLength()).isEqualTo(1);
    assertThat(written(out -> GitLabReport.write(clean, out))).isEqualToIgnoringWhitespace("[]");
    assertThat(GitHubReport.summary(clean)).startsWith("### kbguard: passed");
  }

  @ParameterizedTest
  @MethodSource("hostileTexts")
  void textStaysTextInSarif(String text) {
    JsonNode log = sarif(report(text));
    assertThat(schemaErrors(log)).isEmpty();
    JsonNode result = log.at("/runs/0/results/0");
    String uri = result.at("/locations/0/physicalLocation/artifactLocation/uri").asString();
    assertThat(URI.create(uri).getPath()).isEqualTo(path(text));
    assertThat(result.at("/message/text").asString())
        .hasLineCount(5)
        .doesNotContainPattern("(?<!\\\\)]\\(|(?<!\\{)\\{0}");
  }

  @ParameterizedTest
  @MethodSource("hostileTexts")
  void textStaysTextInGitHubAnnotations(String text) {
    List<String> lines = written(out -> GitHubReport.write(report(text), out)).lines().toList();
    assertThat(lines).hasSize(3);
    assertThat(lines.get(0)).matches("::error file=[^:,]+,title=kbguard could not check::.*");
    Matcher command =
        Pattern.compile("::error file=([^:,]+),line=2,col=1,title=kbguard schema::(.*)")
            .matcher(lines.get(1));
    assertThat(command.matches()).isTrue();
    assertThat(unescaped(command.group(1))).isEqualTo(path(text));
    assertThat(unescaped(command.group(2))).startsWith(Printable.line(text) + "\nIn: ");
  }

  private static String unescaped(String text) {
    return Pattern.compile("%(25|0D|0A|3A|2C)")
        .matcher(text)
        .replaceAll(code -> String.valueOf((char) Integer.parseInt(code.group(1), 16)));
  }

  @ParameterizedTest
  @MethodSource("hostileTexts")
  void textStaysTextInTheJobSummary(String text) {
    String summary = GitHubReport.summary(report(text));
    assertThat(summary).startsWith("### kbguard: could not check");
    assertThat(summary.lines().filter(line -> line.startsWith("| error")))
        .hasSize(2)
        .map(row -> row.replaceAll("&#\\d+;", "").replaceAll("<code>([^<]*)</code>", "$1"))
        .allMatch(row -> row.matches("\\|( [\\w ,;/'\"-]* \\|){4}"));
  }

  @ParameterizedTest
  @MethodSource("hostileTexts")
  void textStaysTextInJUnitXml(String text) throws Exception {
    Document xml = junit(report(text));
    assertThat(xml.getElementsByTagName("*").getLength()).isEqualTo(7);
    Element failure = (Element) xml.getElementsByTagName("failure").item(0);
    Element error = (Element) xml.getElementsByTagName("error").item(0);
    assertThat(failure.getAttribute("message")).isEqualTo("error: " + Printable.line(text));
    assertThat(error.getAttribute("message")).isEqualTo(Printable.line(text));
  }

  @ParameterizedTest
  @MethodSource("hostileTexts")
  void textStaysTextInGitLabsReport(String text) {
    JsonNode issues =
        JsonMapper.shared().readTree(written(out -> GitLabReport.write(report(text), out)));
    assertThat(issues.findValuesAsString("severity")).containsExactly("blocker", "critical");
    assertThat(issues.findValuesAsString("path")).containsOnly(path(text));
    assertThat(issues.findValuesAsString("fingerprint")).doesNotHaveDuplicates();
    assertThat(issues.at("/1/description").asString()).startsWith(Printable.line(text));
  }

  @ParameterizedTest
  @MethodSource("hostileTexts")
  void textReportInAJobsLogHoldsNoCommandForTheRunner(String text) {
    assertThat(written(out -> new TextReport(out, false).write(report(text))).lines())
        .noneMatch(
            line -> line.strip().startsWith("::") || line.contains("##[") || line.contains("\033"));
  }
}
