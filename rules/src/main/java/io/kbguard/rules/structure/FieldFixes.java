package io.kbguard.rules.structure;

import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.FieldAvailability;
import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Finds where the value of an unknown field belongs. */
final class FieldFixes {
  /** By the end of a field's former path: its path today, from the same mapping. */
  private static final Map<String, String> SUCCESSORS =
      Map.of(
          "systemAccounts[].passwordGenerationPolicy", "passwordConfig",
          "serviceRefs[].cluster", "clusterServiceSelector.cluster",
          "spec.services[].serviceType", "spec.type",
          "spec.services[].shardingSelector", "componentSelector",
          "spec.clusterDefinitionRef", "clusterDef",
          "spec.shardingSpecs", "shardings",
          "spec.clusterRef", "clusterName",
          "spec.backupSpec", "backup",
          "spec.restoreSpec", "restore");

  private final Target target;
  private final Map<Node, JsonNode> fieldsByMapping = new HashMap<>();

  FieldFixes(Target target) {
    this.target = target;
  }

  /** Notes the schemas of the fields that a mapping may have. Outer mappings must come first. */
  void note(Node mapping, JsonNode known) {
    fieldsByMapping.put(mapping, known);
  }

  Optional<Fix> of(Node field) {
    Node mapping = field.parent().orElseThrow();
    return succeeded(field, mapping)
        .or(() -> respelt(field, mapping))
        .or(() -> outdented(field, mapping));
  }

  /** A new name is certain only on a target that the user has chosen: older ones lack it. */
  private Optional<Fix> succeeded(Node field, Node mapping) {
    String path = field.pathFrom(field.root());
    return SUCCESSORS.entrySet().stream()
        .filter(former -> path.endsWith(former.getKey()))
        .map(Map.Entry::getValue)
        .filter(successor -> fits(field, mapping, successor.split("\\.")))
        .findFirst()
        .map(
            successor ->
                successor.contains(".")
                    ? Fix.ofField(
                        "Move `%s` to `%s`".formatted(field.key(), successor),
                        field,
                        Fix.Edit.NEST,
                        successor)
                    : Fix.renaming(field, successor)
                        .safeIf(!target.guessed() && isMereRenaming(field, mapping, successor)));
  }

  private boolean isMereRenaming(Node field, Node mapping, String successor) {
    return FieldAvailability.of(known(mapping).path(field.key())).successor().equals(successor);
  }

  private Optional<Fix> respelt(Node field, Node mapping) {
    return NameHints.slipFor(field.key(), known(mapping).propertyNames())
        .filter(key -> fits(field, mapping, key) && claims(mapping, key) == 1)
        .map(key -> Fix.renaming(field, key).safeIf(true));
  }

  private static long claims(Node mapping, String key) {
    return mapping.fields().stream()
        .filter(other -> NameHints.slipFor(other.key(), List.of(key)).isPresent())
        .count();
  }

  private Optional<Fix> outdented(Node field, Node mapping) {
    Node holder = mapping.parent().filter(Node::isList).orElse(mapping);
    return holder
        .parent()
        .filter(outer -> !known(mapping).has(field.key()) && fits(field, outer, field.key()))
        .map(
            outer ->
                Fix.ofField(
                    "Move `%s` out of `%s`".formatted(field.key(), holder.key()),
                    field,
                    Fix.Edit.OUTDENT,
                    holder.key()));
  }

  /** Whether the target takes the field's value at a path of the mapping that is still free. */
  private boolean fits(Node field, Node mapping, String... path) {
    JsonNode first = known(mapping).path(path[0]);
    JsonNode schema = path.length == 1 ? first : first.path("properties").path(path[1]);
    String type = schema.path("type").asString("");
    return !first.isMissingNode()
        && mapping.fields().stream().noneMatch(other -> other.key().equals(path[0]))
        && field.isMap() == type.equals("object")
        && field.isList() == type.equals("array")
        && FieldAvailability.of(first).gapOn(target).isEmpty();
  }

  private JsonNode known(Node mapping) {
    return fieldsByMapping.getOrDefault(mapping, MissingNode.getInstance());
  }
}
