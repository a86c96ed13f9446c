package io.kbguard.cluster.api;

import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.zjsonpatch.DiffFlags;
import io.fabric8.zjsonpatch.JsonDiff;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Turns an edited copy of an object into a JSON Patch, which leaves unknown fields alone. */
public final class Patches {
  private static final int UNPROCESSABLE = 422;

  private Patches() {}

  public static List<JsonNode> diff(JsonNode before, JsonNode after) {
    JsonNode patch =
        JsonDiff.asJson(
            before,
            after,
            EnumSet.of(
                DiffFlags.OMIT_MOVE_OPERATION,
                DiffFlags.OMIT_COPY_OPERATION,
                DiffFlags.OMIT_VALUE_ON_REMOVE));
    return patch.valueStream().toList();
  }

  /** Returns the item of a list that has a given {@code name}. */
  public static Optional<ObjectNode> named(JsonNode list, String name) {
    return list.valueStream()
        .filter(item -> item.isObject() && item.path("name").asString("").equals(name))
        .map(ObjectNode.class::cast)
        .findFirst();
  }

  /** Returns the difference as a patch that fails if the object has changed at all. */
  static ArrayNode atSameVersion(JsonNode before, JsonNode after) {
    JsonPointer version = JsonPointer.compile("/metadata/resourceVersion");
    return JsonNodeFactory.instance
        .arrayNode()
        .addAll(diff(before, after))
        .add(operation("replace", version, before));
  }

  /** Returns a patch of one annotation that fails if that, or the object's UID, has changed. */
  static ArrayNode ofAnnotation(JsonNode before, JsonNode after, String key) {
    JsonPointer annotation = JsonPointer.compile("/metadata/annotations").appendProperty(key);
    return JsonNodeFactory.instance
        .arrayNode()
        .add(operation("test", JsonPointer.compile("/metadata/uid"), before))
        .add(operation("test", annotation, before))
        .add(
            after.at(annotation).isMissingNode()
                ? operation("remove", annotation, before)
                : operation("replace", annotation, after));
  }

  private static ObjectNode operation(String name, JsonPointer path, JsonNode source) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("op", name)
        .put("path", path.toString())
        .set("value", source.at(path));
  }

  /** A patch that cannot be applied is refused as an invalid result is, but with no cause. */
  static boolean noLongerFits(KubernetesClientException refusal) {
    StatusDetails details = refusal.getStatus() == null ? null : refusal.getStatus().getDetails();
    return refusal.getCode() == UNPROCESSABLE && (details == null || details.getCauses().isEmpty());
  }
}
