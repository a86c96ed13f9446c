package io.kbguard.rules.schema;

import io.kbguard.rules.NameHints;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the API server demands beyond a JSON Schema: the CRDs' rules in CEL, and the form of keys.
 */
public final class CrdConditions {
  private static final int MAX_SHARDS = 2_048;
  private static final Pattern FILE_NAME = Pattern.compile("[-._a-zA-Z0-9]{1,253}");
  private static final Pattern QUALIFIED_NAME =
      Pattern.compile("(?i)([a-z0-9][a-z0-9.-]{0,252}/)?[a-z0-9]([\\w.-]{0,61}[a-z0-9])?");

  private final List<Violation> violations = new ArrayList<>();

  private CrdConditions() {}

  public static List<Violation> violations(Resource resource) {
    CrdConditions conditions = new CrdConditions();
    conditions.checkKeys(resource.node().get("metadata", "labels"), QUALIFIED_NAME);
    conditions.checkKeys(resource.node().get("metadata", "annotations"), QUALIFIED_NAME);
    Node spec = resource.spec();
    switch (resource.kind().orElseThrow()) {
      case CONFIG_MAP -> conditions.checkKeys(resource.node().get("data"), FILE_NAME);
      case SHARDING_DEFINITION -> conditions.checkShards(spec.get("shardsLimit"));
      case OPS_DEFINITION -> {
        conditions.requireAny(spec.each("actions"), "workload", "exec", "resourceModifier");
        conditions.requireAny(
            spec.each("podInfoExtractors")
                .flatMap(each -> each.each("env"))
                .map(each -> each.get("valueFrom")),
            "envRef",
            "fieldPath");
      }
      case CLUSTER -> conditions.checkComponents(spec.get("componentSpecs").items());
      case OPS_REQUEST -> {
        conditions.requireAny(
            spec.each("upgrade", "components"), "componentDefinitionName", "serviceVersion");
        conditions.requireAny(spec.each("switchover"), "componentName", "componentObjectName");
        conditions.refuseBoth(spec.each("switchover"), "componentName", "componentObjectName");
        conditions.refuseBoth(spec.each("horizontalScaling"), "shards", "scaleIn");
        conditions.refuseBoth(spec.each("horizontalScaling"), "shards", "scaleOut");
      }
      default -> {}
    }
    return conditions.violations;
  }

  private void checkKeys(Node map, Pattern form) {
    map.fields().stream()
        .filter(field -> !form.matcher(field.key()).matches())
        .forEach(
            field ->
                violations.add(
                    new Violation(
                        field,
                        "has a key that is not valid",
                        "use only letters, digits, `-`, `_` and `.` in a name")));
  }

  private void checkShards(Node limit) {
    long min = limit.get("minShards").integer().orElse(0);
    long max = limit.get("maxShards").integer().orElse(MAX_SHARDS);
    if (min < 0 || min > max || max > MAX_SHARDS) {
      violations.add(
          new Violation(
              limit,
              "has `minShards` " + min + " and `maxShards` " + max,
              "keep 0 <= minShards <= maxShards <= " + MAX_SHARDS));
    }
  }

  private void checkComponents(List<Node> components) {
    if (components.stream().anyMatch(each -> each.get("componentDef").isPresent())) {
      components.stream()
          .filter(each -> each.isMap() && !each.get("componentDef").isPresent())
          .forEach(
              each ->
                  violations.add(
                      new Violation(
                          each,
                          "lacks `componentDef` in `"
                              + each.get("name").text()
                              + "`, while another component has it",
                          "set `componentDef` in every component, or in none")));
    }
  }

  private void requireAny(Stream<Node> objects, String... fields) {
    objects
        .filter(
            object ->
                object.isMap() && Stream.of(fields).noneMatch(name -> object.get(name).isPresent()))
        .forEach(
            object ->
                violations.add(
                    new Violation(
                        object, "needs one of " + NameHints.quoted(List.of(fields)), "add one")));
  }

  private void refuseBoth(Stream<Node> objects, String one, String other) {
    objects
        .filter(object -> object.get(one).isPresent() && object.get(other).isPresent())
        .forEach(
            object ->
                violations.add(
                    new Violation(
                        object.get(other),
                        "cannot stand beside `" + one + "`",
                        "remove one of the two")));
  }
}
