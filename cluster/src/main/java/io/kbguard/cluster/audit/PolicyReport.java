package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.audit.AuditItem.Level;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Puts items into the form of wgpolicyk8s.io/v1alpha2. */
final class PolicyReport {
  static final ResourceDefinitionContext NAMESPACED = type("PolicyReport", true);
  static final ResourceDefinitionContext CLUSTER_WIDE = type("ClusterPolicyReport", false);
  static final Map<String, String> LABELS = Map.of("app.kubernetes.io/managed-by", "kbguard");

  /** The name of the report on the audit itself. */
  static final String OWN = "kbguard";

  private static final int LONGEST_STEM = 200;
  // Enough for any one object, and far below the size at which the API server refuses a report.
  private static final int MOST_RESULTS = 200;
  private static final int LONGEST_MESSAGE = 2000;

  private PolicyReport() {}

  private static ResourceDefinitionContext type(String kind, boolean namespaced) {
    return Api.type("wgpolicyk8s.io", "v1alpha2", kind, namespaced);
  }

  static ResourceDefinitionContext typeFor(String namespace) {
    return namespace.isEmpty() ? CLUSTER_WIDE : NAMESPACED;
  }

  /** Returns the report on one object, which is deleted with that object. */
  static ObjectNode on(ObjectReference subject, List<AuditItem> items) {
    String name = OWN + "-" + subject.kind().toLowerCase(Locale.ROOT) + "-" + subject.name();
    ObjectNode report =
        blank(subject.namespace(), name.length() > LONGEST_STEM ? OWN + "-" + subject.uid() : name);
    ObjectNode reference =
        report
            .withArray("/metadata/ownerReferences")
            .addObject()
            .put("apiVersion", subject.apiVersion())
            .put("kind", subject.kind())
            .put("name", subject.name())
            .put("uid", subject.uid());
    ObjectNode scope = report.putObject("scope").setAll(reference);
    if (!subject.namespace().isEmpty()) {
      scope.put("namespace", subject.namespace());
    }
    for (AuditItem item : items) {
      ObjectNode result = add(report, item.check(), outcome(item.level()), item.text());
      if (item.level() == Level.ERROR || item.level() == Level.WARNING) {
        result.put("severity", item.level() == Level.ERROR ? "high" : "medium");
      }
      if (!item.cause().isEmpty()) {
        result.withObjectProperty("properties").put("cause", item.cause());
      }
      if (!item.pods().isEmpty()) {
        result.withObjectProperty("properties").put("pods", String.join(",", item.pods()));
      }
    }
    return report;
  }

  /** Returns the report that tells a clean cluster from one that was not audited. */
  static ObjectNode own(boolean ran, String message) {
    ObjectNode report = blank("", OWN);
    add(report, "audit", ran ? "pass" : "error", message);
    return report;
  }

  private static ObjectNode blank(String namespace, String name) {
    ResourceDefinitionContext type = typeFor(namespace);
    ObjectNode report =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", type.getGroup() + "/" + type.getVersion())
            .put("kind", type.getKind());
    ObjectNode metadata = report.putObject("metadata").put("name", name);
    if (!namespace.isEmpty()) {
      metadata.put("namespace", namespace);
    }
    LABELS.forEach(metadata.putObject("labels")::put);
    ObjectNode summary = report.putObject("summary");
    List.of("pass", "fail", "warn", "error", "skip").forEach(outcome -> summary.put(outcome, 0));
    return report;
  }

  private static ObjectNode add(ObjectNode report, String policy, String outcome, String message) {
    ObjectNode summary = report.withObjectProperty("summary");
    summary.put(outcome, summary.path(outcome).asInt() + 1);
    ObjectNode result =
        report
            .objectNode()
            .put("source", "kbguard")
            .put("policy", policy)
            .put("result", outcome)
            .put("message", message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
    if (report.path("results").size() < MOST_RESULTS) {
      report.withArrayProperty("results").add(result);
    }
    return result;
  }

  private static String outcome(Level level) {
    return switch (level) {
      case ERROR -> "fail";
      case WARNING -> "warn";
      case UNCHECKED -> "error";
      case NOTE, UNDER_WAY -> "skip";
    };
  }

  /** Whether a stored report says what a fresh one does. */
  static boolean isSame(JsonNode stored, JsonNode fresh) {
    return Stream.of("scope", "summary", "results")
        .allMatch(field -> stored.path(field).equals(fresh.path(field)));
  }
}
