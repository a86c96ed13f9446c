package io.kbguard.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.rules.Printable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes Kubernetes Events. */
public final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);
  private static final ResourceDefinitionContext EVENTS = Api.type("", "v1", "Event", true);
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
    ObjectNode event =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", "v1")
            .put("kind", "Event")
            .put("type", "Warning")
            .put("reason", reason)
            .put("message", text.substring(0, Math.min(text.length(), LONGEST_MESSAGE)))
            .put("firstTimestamp", now)
            .put("lastTimestamp", now)
            .put("count", 1);
    event
        .putObject("metadata")
        .put("namespace", namespace.isEmpty() ? "default" : namespace)
        .put("name", name.substring(0, Math.min(name.length(), LONGEST_STEM)) + "-" + key);
    event.putObject("source").put("component", "kbguard");
    event
        .putObject("involvedObject")
        .put("apiVersion", object.path("apiVersion").asString(""))
        .put("kind", object.path("kind").asString(""))
        .put("namespace", namespace)
        .put("name", name)
        .put("uid", Api.uidOf(object));
    try {
      api.create(EVENTS, event);
    } catch (KubernetesClientException e) {
      LOG.warn(
          "Could not write the Event {} on {}/{}: {}", reason, namespace, name, e.getMessage());
    }
  }
}
