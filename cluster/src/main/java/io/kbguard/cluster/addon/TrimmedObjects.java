package io.kbguard.cluster.addon;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.JsonTrees;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Objects without the bulk that no rule reads. */
public final class TrimmedObjects {
  private TrimmedObjects() {}

  /** Returns the object of a request. */
  public static Resource written(JsonNode json) {
    return new Resource(JsonTrees.toNode(withoutOwners(json)));
  }

  /** Returns an object that many requests will see. */
  static Resource stored(JsonNode json) {
    return new Resource(JsonTrees.toLastingNode(withoutOwners(json)));
  }

  /** Leaves out the API server's record of who owns which field. */
  private static JsonNode withoutOwners(JsonNode json) {
    if (json instanceof ObjectNode object
        && object.get("metadata") instanceof ObjectNode metadata) {
      ObjectNode lean = object.objectNode().setAll(metadata).without("managedFields");
      return object.objectNode().setAll(object).set("metadata", lean);
    }
    return json;
  }

  /** Removes, in place, the descriptions that make up most of a CRD. */
  static JsonNode crd(JsonNode crd) {
    crd.at("/spec/versions").forEach(version -> undescribe(version.at("/schema/openAPIV3Schema")));
    return crd;
  }

  private static void undescribe(JsonNode schema) {
    if (schema instanceof ObjectNode object) {
      object.remove("description");
      object.path("properties").forEach(TrimmedObjects::undescribe);
      undescribe(object.path("items"));
      undescribe(object.path("additionalProperties"));
    }
  }
}
