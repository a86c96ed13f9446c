package io.kbguard.webhook;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.rules.Printable;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/** One line for each response. Messages stay out of it, since they may quote the object. */
final class DecisionLog {
  // Log pipelines select these lines by the documented logger_name.
  private static final Logger LOG = LoggerFactory.getLogger("io.kbguard.webhook.Decision");

  private DecisionLog() {}

  static void write(
      String webhook, AdmissionRequest request, AdmissionResponse response, Duration took) {
    LoggingEventBuilder line =
        LOG.atInfo()
            .addKeyValue("webhook", webhook)
            .addKeyValue("verdict", response.outcome())
            .addKeyValue("uid", field(request, "/uid"))
            .addKeyValue("operation", field(request, "/operation"))
            .addKeyValue("kind", field(request, "/kind/kind"))
            .addKeyValue("subresource", field(request, "/subResource"))
            .addKeyValue("namespace", field(request, "/namespace"))
            .addKeyValue("name", field(request, "/name"))
            .addKeyValue("user", field(request, "/userInfo/username"))
            .addKeyValue("dryRun", request.isDryRun())
            .addKeyValue("millis", took.toMillis());
    for (Map.Entry<String, String> tag : new TreeMap<>(response.tags()).entrySet()) {
      line = line.addKeyValue(tag.getKey(), Printable.line(tag.getValue()));
    }
    line.log(
        "{}: {}, {} warnings",
        request.describe(),
        response.denial().isEmpty() ? "allowed" : "denied",
        response.warnings().size());
  }

  private static String field(AdmissionRequest request, String pointer) {
    return Printable.line(request.json().at(pointer).asString(""));
  }
}
