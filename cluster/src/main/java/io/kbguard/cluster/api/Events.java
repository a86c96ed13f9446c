package io.kbguard.cluster.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.rules.Printable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Writes Kubernetes Events. */
public final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);
  private static final int LONGEST_MESSAGE = 1024;
  private static final int LONGEST_STEM = 200;

  private final Api api;

  public Events(Api api) {
    this.api = api;
  }

  /**
   * Leaves a warning on an object, unless one with the same {@code occasion} is still stored. A
   * failure is logged, since no decision should hang on it.
   */
  public void warn(JsonNode object, String reason, String occasion, String message) {
    String name = Api.nameOf(object);
    String namespace = Api.namespaceOf(object);
    UUID key = UUID.nameUUIDFromBytes((Api.uidOf(object) + reason + occasion).getBytes(UTF_8));
    String text = Printable.line(message);
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    Event event =
        new EventBuilder()
            .withNewMetadata()
            .withNamespace(namespace.isEmpty() ? "default" : namespace)
            .withName(name.substring(0, Math.min(name.length(), LONGEST_STEM)) + "-" + key)
            .endMetadata()
            .withType("Warning")
            .withReason(reason)
            .withMessage(text.substring(0, Math.min(text.length(), LONGEST_MESSAGE)))
            .withFirstTimestamp(now)
            .withLastTimestamp(now)
            .withCount(1)
            .withNewSource()
            .withComponent("kbguard")
            .endSource()
            .withNewInvolvedObject()
            .withApiVersion(object.path("apiVersion").asString(""))
            .withKind(object.path("kind").asString(""))
            .withNamespace(namespace)
            .withName(name)
            .withUid(Api.uidOf(object))
            .endInvolvedObject()
            .build();
    try {
      Api.unlessOvertaken(() -> api.client().v1().events().resource(event).create());
    } catch (KubernetesClientException e) {
      LOG.warn(
          "Could not write the Event {} on {}/{}: {}",
          reason,
          namespace,
          name,
          ApiFailure.describe(e));
    }
  }
}
