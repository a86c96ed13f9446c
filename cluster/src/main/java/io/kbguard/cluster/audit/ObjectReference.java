package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.rules.model.Resource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The object that an item of the audit is about. {@code namespace} is empty if it has none. */
public record ObjectReference(
    String apiVersion, String kind, String namespace, String name, String uid) {
  static ObjectReference of(JsonNode object) {
    return new ObjectReference(
        object.path("apiVersion").asString(""),
        object.path("kind").asString(""),
        Api.namespaceOf(object),
        Api.nameOf(object),
        Api.uidOf(object));
  }

  static ObjectReference of(Resource resource) {
    return new ObjectReference(
        resource.apiVersion(),
        resource.kindName(),
        resource.namespace(),
        resource.name(),
        resource.node().get("metadata", "uid").text());
  }

  /** Returns as much of the object as an Event needs. */
  JsonNode stub() {
    ObjectNode stub =
        JsonNodeFactory.instance.objectNode().put("apiVersion", apiVersion).put("kind", kind);
    stub.putObject("metadata").put("namespace", namespace).put("name", name).put("uid", uid);
    return stub;
  }

  @Override
  public String toString() {
    return kind + " " + (namespace.isEmpty() ? "" : namespace + "/") + name;
  }
}
