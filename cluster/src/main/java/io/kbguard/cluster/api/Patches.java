package io.kbguard.cluster.api;

import io.fabric8.zjsonpatch.DiffFlags;
import io.fabric8.zjsonpatch.JsonDiff;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns an edited copy of an object into a JSON Patch, which leaves unknown fields alone. */
public final class Patches {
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
}
