package io.kbguard.cli.audit;

import io.kbguard.cluster.audit.AskedEngines;
import io.kbguard.cluster.audit.AuditItem;
import io.kbguard.cluster.audit.AuditItem.Level;
import io.kbguard.cluster.audit.AuditReport;
import io.kbguard.cluster.audit.ObjectReference;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Prints an {@link AuditReport}, and which engines were asked. */
record AuditOutput(AuditReport report, List<AskedEngines.Entry> engines) {
  void text(PrintWriter out) {
    ObjectReference last = null;
    for (AuditItem item : report.items()) {
      if (!item.subject().equals(last)) {
        out.println((last == null ? "" : "\n") + Printable.line(item.subject().toString()));
        last = item.subject();
      }
      out.println("  " + label(item) + ": " + item.message());
      if (!item.help().isEmpty()) {
        out.println("    help: " + item.help());
      }
    }
    if (last != null) {
      out.println();
    }
    engines(out);
    out.println(
        "Audited %s and %s, %d of them with an engine that kbguard can ask."
            .formatted(
                count(report.definitions(), "definition"),
                count(report.components(), "Component"),
                report.ensembles()));
    if (report.components() > report.ensembles()) {
      out.println("The others were judged from their pods' roles and readiness.");
    }
    out.println(totals(report));
  }

  private void engines(PrintWriter out) {
    Map<String, Set<String>> byAddon = new TreeMap<>();
    for (AskedEngines.Entry each : engines) {
      each.engine().ifPresent(byAddon.computeIfAbsent(each.addon(), addon -> new TreeSet<>())::add);
    }
    List<String> asked = new ArrayList<>();
    List<String> others = new ArrayList<>();
    byAddon.forEach(
        (addon, ids) ->
            (ids.isEmpty() ? others : asked)
                .add(
                    ids.isEmpty() || ids.equals(Set.of(addon))
                        ? addon
                        : addon + " (" + String.join(", ", ids) + ")"));
    if (!asked.isEmpty()) {
      out.println(
          Printable.line("Addons whose engine is asked: " + String.join(", ", asked) + "."));
    }
    if (!others.isEmpty()) {
      out.println(
          Printable.line("Addons whose engine is not asked: " + String.join(", ", others) + "."));
    }
  }

  private static String label(AuditItem item) {
    return switch (item.level()) {
      case UNCHECKED -> "not checked";
      case UNDER_WAY -> "under way";
      case ERROR, WARNING, NOTE -> severity(item) + " [" + item.check() + "]";
    };
  }

  private static String severity(AuditItem item) {
    return item.level().name().toLowerCase(Locale.ROOT);
  }

  private static String totals(AuditReport report) {
    return Stream.concat(
            Stream.of(
                count(report.at(Level.ERROR).size(), "error"),
                count(report.at(Level.WARNING).size(), "warning")),
            Stream.of(
                    count(report.at(Level.NOTE).size(), "note"),
                    report.waived() + " waived",
                    report.at(Level.UNDER_WAY).size() + " under way",
                    report.at(Level.UNCHECKED).size() + " not checked")
                .filter(part -> !part.startsWith("0")))
        .collect(Collectors.joining(", ", "", "."));
  }

  static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  void json(PrintWriter out) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("version", 1);
    ArrayNode findings = json.putArray("findings");
    for (AuditItem item : report.at(Level.ERROR, Level.WARNING, Level.NOTE)) {
      ObjectNode finding =
          findings.addObject().put("rule", item.check()).put("severity", severity(item));
      describe(item, finding).put("cause", item.cause().isEmpty() ? null : item.cause());
      item.pods().forEach(finding.putArray("pods")::add);
    }
    ArrayNode failures = json.putArray("failures");
    report.at(Level.UNCHECKED).forEach(item -> describe(item, failures.addObject()));
    ArrayNode underWay = json.putArray("underWay");
    report.at(Level.UNDER_WAY).forEach(item -> describe(item, underWay.addObject()));
    ArrayNode asked = json.putArray("engines");
    engines.forEach(
        each ->
            asked
                .addObject()
                .put("addon", each.addon())
                .put("definition", each.definition())
                .put("engine", each.engine().orElse(null)));
    json.putObject("counts")
        .put("definitions", report.definitions())
        .put("waived", report.waived())
        .put("components", report.components())
        .put("ensembles", report.ensembles());
    out.println(json.toPrettyString());
  }

  private static ObjectNode describe(AuditItem item, ObjectNode json) {
    return json.put("kind", item.subject().kind())
        .put("namespace", item.subject().namespace())
        .put("name", item.subject().name())
        .put("message", item.message())
        .put("help", item.help());
  }
}
