package io.kbguard.cluster.drain;

import com.google.common.primitives.Longs;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.JsonFields;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Matches Kubernetes' label selectors and node selectors. */
final class Selectors {
  private Selectors() {}

  /** An absent selector matches nothing, and an empty one everything. */
  static boolean matches(JsonNode selector, JsonNode object) {
    JsonNode labels = object.at("/metadata/labels");
    return selector.isObject()
        && hasAll(labels, selector.path("matchLabels"))
        && meetsAll(labels, selector.path("matchExpressions"));
  }

  /** Whether a node matches any term of a node selector. An absent one matches every node. */
  static boolean admits(JsonNode selector, JsonNode node) {
    JsonNode fields = JsonNodeFactory.instance.objectNode().put("metadata.name", Api.nameOf(node));
    return !selector.isObject()
        || selector
            .path("nodeSelectorTerms")
            .valueStream()
            .filter(
                term ->
                    !term.path("matchExpressions").isEmpty() || !term.path("matchFields").isEmpty())
            .anyMatch(
                term ->
                    meetsAll(node.at("/metadata/labels"), term.path("matchExpressions"))
                        && meetsAll(fields, term.path("matchFields")));
  }

  static boolean hasAll(JsonNode labels, JsonNode wanted) {
    return wanted
        .propertyStream()
        .allMatch(each -> each.getValue().equals(labels.path(each.getKey())));
  }

  private static boolean meetsAll(JsonNode labels, JsonNode requirements) {
    return requirements.valueStream().allMatch(each -> meets(labels, each));
  }

  private static boolean meets(JsonNode labels, JsonNode requirement) {
    Optional<String> value = labels.path(requirement.path("key").asString("")).stringValueOpt();
    List<String> values = JsonFields.strings(requirement.path("values"));
    return switch (requirement.path("operator").asString("")) {
      case "In" -> value.filter(values::contains).isPresent();
      case "NotIn" -> value.filter(values::contains).isEmpty();
      case "Exists" -> value.isPresent();
      case "DoesNotExist" -> value.isEmpty();
      case "Gt" -> compare(value, values) > 0;
      case "Lt" -> compare(value, values) < 0;
      default -> false;
    };
  }

  /** Returns 0 unless both are numbers. */
  private static int compare(Optional<String> value, List<String> limits) {
    return value
        .map(Longs::tryParse)
        .flatMap(number -> limits.stream().findFirst().map(Longs::tryParse).map(number::compareTo))
        .orElse(0);
  }
}
