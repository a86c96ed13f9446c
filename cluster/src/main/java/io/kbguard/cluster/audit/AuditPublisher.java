package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.api.Events;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes an audit's results as Events and PolicyReports, at a pace that the API server bears. */
final class AuditPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(AuditPublisher.class);
  private static final long PACE_MILLIS = 25;
  // By default an API server keeps an Event for an hour, and up to a minute more.
  private static final Duration EVENT_LIFE = Duration.ofMinutes(62);

  private final Api api;
  private final Events events;
  private final Map<List<Object>, Instant> warned = new HashMap<>();

  AuditPublisher(Api api) {
    this.api = api;
    this.events = new Events(api);
  }

  void publish(AuditReport audit) throws InterruptedException {
    warn(audit.items());
    List<ObjectNode> reports = new ArrayList<>();
    audit.items().stream()
        .filter(item -> item.level() != AuditItem.Level.UNDER_WAY)
        .collect(Collectors.groupingBy(AuditItem::subject, LinkedHashMap::new, Collectors.toList()))
        .forEach((subject, items) -> reports.add(PolicyReport.on(subject, items)));
    reports.add(
        PolicyReport.own(
            true,
            "the audit ran on %d definitions and %d Components; each object with a finding has a report of its own"
                .formatted(audit.definitions(), audit.components())));
    store(PolicyReport.NAMESPACED, reports, true);
    store(PolicyReport.CLUSTER_WIDE, reports, true);
  }

  /** Says that the audit did not run. The other reports stay, as the last that is known. */
  void publishFailure(String why) throws InterruptedException {
    String message = "the audit could not run, so the other reports may be stale: " + why;
    store(PolicyReport.CLUSTER_WIDE, List.of(PolicyReport.own(false, message)), false);
  }

  private void warn(List<AuditItem> items) throws InterruptedException {
    warned.values().removeIf(time -> time.plus(EVENT_LIFE).isBefore(Instant.now()));
    for (AuditItem item : items) {
      List<Object> key = List.of(item.subject(), item.check(), item.occasion());
      if (item.alarms() && !warned.containsKey(key)) {
        events.warn(item.subject().stub(), reason(item.check()), item.occasion(), item.text());
        warned.put(key, Instant.now());
        Thread.sleep(PACE_MILLIS);
      }
    }
  }

  /** Turns {@code no-quorum} into {@code NoQuorum}. */
  private static String reason(String check) {
    return Pattern.compile("(?:^|-+)(.)")
        .matcher(check)
        .replaceAll(match -> Matcher.quoteReplacement(match.group(1).toUpperCase(Locale.ROOT)));
  }

  private void store(ResourceDefinitionContext type, List<ObjectNode> reports, boolean sweep)
      throws InterruptedException {
    Map<String, JsonNode> stored = new HashMap<>();
    try {
      api.listEverywhere(type, PolicyReport.LABELS).forEach(each -> stored.put(key(each), each));
    } catch (KubernetesClientException e) {
      if (!ApiFailure.isNotFound(e)) {
        LOG.warn("Could not list the {}: {}", type.getPlural(), ApiFailure.describe(e));
      }
      return;
    }
    for (ObjectNode report : reports) {
      if (!report.path("kind").asString("").equals(type.getKind())) {
        continue;
      }
      JsonNode old = stored.remove(key(report));
      if (old == null) {
        write(report, () -> api.create(type, report));
      } else if (!PolicyReport.isSame(old, report)) {
        write(report, () -> api.replace(type, renewed(old, report)));
      }
    }
    if (sweep) {
      for (JsonNode stale : stored.values()) {
        write(stale, () -> api.delete(type, stale));
      }
    }
  }

  /** Keeps the labels and annotations that others have put on a report. */
  private static JsonNode renewed(JsonNode old, ObjectNode fresh) {
    ObjectNode metadata = (ObjectNode) old.path("metadata").deepCopy();
    fresh
        .path("metadata")
        .optional("ownerReferences")
        .ifPresent(owners -> metadata.set("ownerReferences", owners));
    return fresh.deepCopy().set("metadata", metadata);
  }

  private static String key(JsonNode report) {
    return Api.namespaceOf(report) + "/" + Api.nameOf(report);
  }

  /** One namespace that refuses a report must not cost the others theirs. */
  private static void write(JsonNode report, Runnable call) throws InterruptedException {
    try {
      call.run();
    } catch (KubernetesClientException e) {
      LOG.warn("Could not write the report {}: {}", key(report), ApiFailure.describe(e));
    }
    Thread.sleep(PACE_MILLIS);
  }
}
