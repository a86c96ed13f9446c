package io.kbguard.cluster.kubeblocks;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads the fields of objects that anyone may have written, without failing on what is damaged. */
public final class JsonFields {
  private JsonFields() {}

  /** Returns the JSON in a text, or a missing node if it holds none. */
  public static JsonNode parse(String text) {
    try {
      return JsonMapper.shared().readTree(text);
    } catch (JacksonException e) {
      return JsonNodeFactory.instance.missingNode();
    }
  }

  /** Returns a copy of a mapping, or an empty one in place of anything else. */
  public static ObjectNode copyOf(JsonNode mapping) {
    return mapping instanceof ObjectNode object
        ? object.deepCopy()
        : JsonNodeFactory.instance.objectNode();
  }

  /** Reads a time, unless it is absent or damaged. */
  public static Optional<Instant> time(JsonNode text) {
    try {
      return text.stringValueOpt().map(Instant::parse);
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  public static List<String> strings(JsonNode list) {
    return list.valueStream().map(each -> each.asString("")).toList();
  }

  /**
   * Returns one form for all spellings that a round trip through the manager's Go types unifies.
   */
  public static JsonNode canonical(JsonNode value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value.isValueNode()) {
      return value.asString("").matches("|0|false") ? nodes.missingNode() : value;
    }
    ObjectNode fields = nodes.objectNode();
    for (int index = 0; value.isArray() && index < value.size(); index++) {
      fields.set(String.valueOf(index), canonical(value.path(index)));
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      JsonNode inner =
          field.getKey().matches("requests|limits") ? amounts(field.getValue()) : field.getValue();
      fields.set(field.getKey(), canonical(inner));
    }
    fields.removeIf(JsonNode::isMissingNode);
    return fields.isEmpty() ? nodes.missingNode() : fields;
  }

  private static JsonNode amounts(JsonNode quantities) {
    ObjectNode amounts = copyOf(quantities);
    for (Map.Entry<String, JsonNode> each : quantities.properties()) {
      try {
        BigDecimal amount = new Quantity(each.getValue().asString("")).getNumericalAmount();
        amounts.put(each.getKey(), amount.stripTrailingZeros().toString());
      } catch (IllegalArgumentException | ArithmeticException e) {
        amounts.set(each.getKey(), each.getValue());
      }
    }
    return amounts;
  }
}
