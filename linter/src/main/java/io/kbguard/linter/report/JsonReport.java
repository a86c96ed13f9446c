package io.kbguard.linter.report;

import java.io.PrintWriter;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The report for programs. Within one {@code version}, fields are only ever added. */
public final class JsonReport {
  private JsonReport() {}

  public static void write(LintReport report, PrintWriter out) {
    ObjectNode root = JsonNodeFactory.instance.objectNode().put("version", 1);
    ArrayNode findings = root.putArray("findings");
    for (Diagnostic diagnostic : report.diagnostics()) {
      ObjectNode json =
          findings
              .addObject()
              .put("rule", diagnostic.rule())
              .put("severity", diagnostic.severity().toString())
              .put("message", diagnostic.message())
              .put("effect", diagnostic.effect())
              .put("help", diagnostic.help())
              .put("chart", diagnostic.chart())
              .put("kind", diagnostic.kind())
              .put("name", diagnostic.name())
              .put("file", diagnostic.location().path())
              .put("line", diagnostic.location().line())
              .put("column", diagnostic.location().column())
              .put("fingerprint", diagnostic.identity().fingerprint());
      diagnostic
          .fix()
          .ifPresent(
              fix ->
                  json.putObject("fix")
                      .put("title", fix.title())
                      .put("safe", fix.isSafe())
                      .put("file", fix.path())
                      .put("line", fix.line()));
      diagnostic.valueSets().forEach(name -> json.withArrayProperty("values").add(name));
      diagnostic.chain().forEach(step -> json.withArrayProperty("cycle").add(step));
      diagnostic.alsoIn().forEach(name -> json.withArrayProperty("alsoIn").add(name));
    }
    ArrayNode failures = root.putArray("failures");
    report
        .failures()
        .forEach(
            failure ->
                failures.addObject().put("path", failure.path()).put("message", failure.message()));
    ArrayNode targets = root.putArray("targets");
    report
        .targets()
        .forEach(
            each ->
                targets
                    .addObject()
                    .put("chart", each.chart())
                    .put("kubeblocks", each.kubeblocks()));
    ArrayNode skipped = root.putArray("skipped");
    report
        .skipped()
        .forEach(each -> skipped.addObject().put("path", each.path()).put("reason", each.reason()));
    LintReport.Filtering filtering = report.filtering();
    root.putObject("notShown")
        .put("baselined", filtering.baselined())
        .put("notNew", filtering.old())
        .put("waived", filtering.waived())
        .put("unaffectedCharts", filtering.unaffected());
    filtering.remarks().forEach(remark -> root.withArrayProperty("remarks").add(remark));
    out.println(root.toPrettyString());
  }
}
