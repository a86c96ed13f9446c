package io.kbguard.linter.report;

import io.kbguard.linter.Report;
import io.kbguard.rules.Finding;
import java.io.PrintWriter;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The report for programs. Within one {@code version}, fields are only ever added. */
public final class JsonReport {
  private JsonReport() {}

  public static void write(Report report, PrintWriter out) {
    ObjectNode root = JsonNodeFactory.instance.objectNode().put("version", 1);
    ArrayNode findings = root.putArray("findings");
    for (Report.Entry entry : report.entries()) {
      Finding finding = entry.finding();
      ObjectNode json =
          findings
              .addObject()
              .put("rule", finding.rule())
              .put("severity", finding.severity().toString())
              .put("message", finding.message())
              .put("effect", finding.effect())
              .put("help", finding.help())
              .put("chart", entry.chart())
              .put("kind", finding.subject().kindName())
              .put("name", finding.subject().name())
              .put("file", entry.location().file().path())
              .put("line", entry.location().line())
              .put("column", entry.location().column())
              .put("fingerprint", entry.identity().fingerprint());
      entry.valueSets().forEach(name -> json.withArrayProperty("values").add(name));
      finding.chain().forEach(step -> json.withArrayProperty("cycle").add(step));
      entry.alsoIn().forEach(name -> json.withArrayProperty("alsoIn").add(name));
    }
    ArrayNode failures = root.putArray("failures");
    report
        .failures()
        .forEach(
            failure ->
                failures.addObject().put("path", failure.path()).put("message", failure.message()));
    Report.Gating gating = report.gating();
    root.putObject("notShown")
        .put("baselined", gating.baselined())
        .put("notNew", gating.old())
        .put("waived", gating.waived())
        .put("unaffectedCharts", gating.unaffected());
    gating.remarks().forEach(remark -> root.withArrayProperty("remarks").add(remark));
    out.println(root.toPrettyString());
  }
}
