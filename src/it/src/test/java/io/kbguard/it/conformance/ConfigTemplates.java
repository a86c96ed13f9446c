package io.kbguard.it.conformance;

import io.kbguard.it.harness.Json;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The templates from which KubeBlocks renders an addon's config files. */
final class ConfigTemplates {
  private ConfigTemplates() {}

  /** Returns an entry of a stored definition's {@code configs}. */
  static JsonNode entry(ControlPlane plane, String definition, String config) {
    return plane
        .api()
        .get("componentdefinition", definition)
        .at("/spec/configs")
        .valueStream()
        .filter(entry -> entry.get("name").asString().equals(config))
        .findFirst()
        .orElseThrow();
  }

  /** Stores a changed copy of a template in the Cluster's namespace, under the entry's name. */
  static void copy(
      Deployed cluster, String definition, String config, UnaryOperator<String> change) {
    String template = entry(cluster.plane(), definition, config).get("template").asString();
    ObjectNode copy = Json.yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}", config);
    cluster
        .plane()
        .api()
        .get("-n", Manager.NAMESPACE, "configmap", template)
        .get("data")
        .forEachEntry(
            (file, text) -> copy.withObject("/data").put(file, change.apply(text.asString())));
    cluster.create(copy).orFail();
  }
}
