package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.FieldAvailability;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import tools.jackson.databind.JsonNode;

/** A field that the targeted KubeBlocks does not have. */
public final class UnknownField implements Rule {
  private final Schemas schemas;

  public UnknownField(Schemas schemas) {
    this.schemas = schemas;
  }

  @Override
  public String id() {
    return "unknown-field";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Target target = addon.target();
    FieldFixes fixes = new FieldFixes(target);
    schemas
        .of(resource)
        .visitFields(
            resource.node(),
            (field, known) -> {
              fixes.note(field.parent().orElseThrow(), known);
              JsonNode schema = known.path(field.key());
              if (schema.isMissingNode()) {
                report(field, "is not a field of " + where(field, resource), findings)
                    .help(
                        NameHints.closest(field.key(), known.propertyNames())
                            .map(name -> "did you mean `" + name + "`?")
                            .orElse("check its indentation and spelling, or remove it"))
                    .fix(fixes.of(field));
              } else {
                FieldAvailability.of(schema)
                    .gapOn(target)
                    .ifPresent(
                        gap ->
                            report(
                                    field,
                                    "in " + where(field, resource) + " " + gap.text(),
                                    findings)
                                .atMost(gap.severity())
                                .help(gap.help())
                                .fix(fixes.of(field)));
              }
            });
  }

  private static String where(Node field, Resource resource) {
    String path = field.parent().orElseThrow().pathFrom(resource.node());
    return path.isEmpty() ? "the top level" : "`" + path + "`";
  }

  private static FindingCollector.Draft report(
      Node field, String problem, FindingCollector findings) {
    return findings
        .add(Severity.ERROR, Place.key(field), "`%s` %s", field.key(), problem)
        .effect("the API server rejects the object, or drops the field so that it has no effect");
  }
}
