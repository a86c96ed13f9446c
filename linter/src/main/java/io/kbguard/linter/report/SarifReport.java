package io.kbguard.linter.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.source.Snippet;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** SARIF 2.1.0, as code scanning takes it. */
public final class SarifReport {
  private static final String FINGERPRINT = "kbguard/v1";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\d+}");
  private static final RuleText UNCHECKED =
      new RuleText(
          "An input could not be checked.",
          "kbguard could not read or render this input, so it may hold any defect.");

  /** What is said of a rule: a sentence, and a page in Markdown. */
  public record RuleText(String summary, String page) {}

  private final LintReport report;
  private final Function<String, RuleText> texts;
  private final ArrayNode rules;
  private final ArrayNode results;
  private final List<String> ruleIds = new ArrayList<>();

  private SarifReport(LintReport report, Function<String, RuleText> texts, ObjectNode run) {
    this.report = report;
    this.texts = texts;
    this.rules = run.withObject("/tool/driver").putArray("rules");
    this.results = run.putArray("results");
  }

  /** {@code version} is kbguard's own. */
  public static void write(
      LintReport report, String version, Function<String, RuleText> texts, PrintWriter out) {
    ObjectNode log =
        JsonNodeFactory.instance
            .objectNode()
            .put("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
            .put("version", "2.1.0");
    ObjectNode run = log.putArray("runs").addObject().put("columnKind", "utf16CodeUnits");
    run.withObject("/tool/driver").put("name", "kbguard").put("version", version);
    ObjectNode invocation =
        run.putArray("invocations")
            .addObject()
            .put("executionSuccessful", report.failures().isEmpty());
    SarifReport sarif = new SarifReport(report, texts, run);
    report.diagnostics().forEach(sarif::add);
    for (LintReport.Failure failure : report.failures()) {
      // Code scanning shows results only, so a failure is one as well.
      sarif
          .result(
              LintReport.COULD_NOT_CHECK,
              Severity.ERROR,
              ReportWording.failure(failure),
              report.fingerprint(failure),
              failure.path())
          .put("startLine", 1);
      invocation
          .withArrayProperty("toolExecutionNotifications")
          .addObject()
          .put("level", "error")
          .putObject("message")
          .put("text", plain(ReportWording.failure(failure)));
    }
    out.println(log.toPrettyString());
  }

  private void add(Diagnostic diagnostic) {
    Snippet at = diagnostic.location();
    result(
            diagnostic.rule(),
            diagnostic.severity(),
            String.join("\n", ReportWording.details(diagnostic)),
            diagnostic.identity().fingerprint(),
            at.path())
        .put("startLine", at.line())
        .put("startColumn", at.column())
        .put("endColumn", at.column() + at.length());
  }

  /** Adds a result, and returns its region. */
  private ObjectNode result(
      String rule, Severity severity, String message, String fingerprint, String path) {
    ObjectNode result =
        results
            .addObject()
            .put("ruleId", rule)
            .put("ruleIndex", indexOf(rule))
            .put("level", severity.toString());
    result.putObject("message").put("text", plain(message));
    result.putObject("partialFingerprints").put(FINGERPRINT, fingerprint);
    ObjectNode location = result.putArray("locations").addObject().putObject("physicalLocation");
    location.putObject("artifactLocation").put("uri", uri(report.fromRoot(path)));
    return location.putObject("region");
  }

  private int indexOf(String id) {
    if (!ruleIds.contains(id)) {
      ruleIds.add(id);
      RuleText text = id.equals(LintReport.COULD_NOT_CHECK) ? UNCHECKED : texts.apply(id);
      ObjectNode rule = rules.addObject().put("id", id);
      rule.putObject("shortDescription").put("text", plain(Printable.line(text.summary())));
      rule.putObject("help").put("text", text.page());
    }
    return ruleIds.indexOf(id);
  }

  /** Even SARIF's plain text has links, {@code [a](b)}, and placeholders, <code>{0}</code>. */
  private static String plain(String text) {
    String unlinked = text.contains("](") ? text.replaceAll("[\\\\\\[\\]]", "\\\\$0") : text;
    return PLACEHOLDER.matcher(text).find() ? unlinked.replaceAll("[{}]", "$0$0") : unlinked;
  }

  private static String uri(String path) {
    String encoded = URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    return path.startsWith("/") ? "file://" + encoded : encoded;
  }
}
