package io.kbguard.rules.parameters;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.cue.CueException;
import io.kbguard.rules.cue.CueSchema;
import io.kbguard.rules.cue.CueValue;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;

/** A CUE schema that does not compile, or that does not say what its author means. */
public final class CueInvalid implements Rule {
  private static final String UNAVAILABLE =
      "the ParametersDefinition stays Unavailable, so its Components get no config";

  @Override
  public String id() {
    return "cue-invalid";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    if (!resource.is(ResourceKind.PARAMETERS_DEFINITION)) {
      return;
    }
    ParametersDefinition definition = new ParametersDefinition(resource, addon);
    Node cue = definition.cue();
    if (cue.text().isBlank()) {
      checkEmpty(definition, findings);
      return;
    }
    CueSchema schema = definition.schema();
    if (schema.fault().isPresent()) {
      schema
          .fault()
          .filter(CueException::isInvalid)
          .ifPresent(
              fault ->
                  findings
                      .add(
                          Severity.ERROR,
                          fault.placeIn(cue),
                          "the CUE schema does not parse: %s",
                          String.valueOf(fault.getMessage()))
                      .effect(UNAVAILABLE)
                      .help("correct it, and check the result with `cue vet`"));
      return;
    }
    for (CueValue name : schema.undefinedNames()) {
      findings
          .add(
              Severity.ERROR,
              name.placeIn(cue),
              "the CUE schema refers to `%s`, which it does not define",
              name.text())
          .effect(UNAVAILABLE)
          .help(
              name.text().startsWith("#")
                  ? "define it, or correct its name"
                  : "put it in quotes if it is a value, or correct its name");
    }
    Node key = definition.topLevelKey();
    if (key.hasText()
        ? !schema.definitions().contains(key.text())
        : schema.definitions().isEmpty()) {
      findings
          .error(
              key.hasText() ? key : cue,
              "the CUE schema has no definition%s",
              key.hasText() ? " `#" + key.text() + "`, which `topLevelKey` names" : "")
          .effect(UNAVAILABLE)
          .suggest(key, schema.definitions(), "define it");
    }
    checkParameters(definition, findings);
  }

  private static void checkEmpty(ParametersDefinition definition, FindingCollector findings) {
    Node key = definition.topLevelKey();
    boolean generated =
        definition.resource().spec().get("parametersSchema", "schemaInJSON").isPresent();
    if (!generated && (key.hasText() || definition.cue().isPresent())) {
      findings
          .add(
              Severity.WARNING,
              Place.key(definition.cue()),
              "the CUE schema is empty%s",
              key.hasText() ? ", so it lacks `#" + key.text() + "`" : "")
          .effect(
              "KubeBlocks knows none of the parameters, so a reconfigure fails or goes unchecked")
          .help(
              "check the path that the template gives to `.Files.Get`: a wrong one yields no text");
    }
  }

  private static void checkParameters(ParametersDefinition definition, FindingCollector findings) {
    Node cue = definition.cue();
    definition
        .parameters()
        .forEach(
            (name, constraint) -> {
              Place place = constraint.field().placeIn(cue);
              if (!name.equals(name.strip())) {
                findings
                    .add(
                        Severity.WARNING,
                        place,
                        "the parameter `%s` has a blank at the edge of its name",
                        name.strip())
                    .effect("the parameter is unknown under its real name, so it cannot be changed")
                    .help("remove the blank");
              }
              constraint
                  .onlyNumber()
                  .ifPresent(
                      number ->
                          findings
                              .add(
                                  Severity.WARNING,
                                  place,
                                  "the parameter `%s` can only be %s",
                                  name,
                                  number)
                              .effect("every other value is refused")
                              .help(
                                  "write `int | *"
                                      + number
                                      + "` for a default, or list it in `immutableParameters`"));
              if (constraint.isEmptyRange()) {
                findings
                    .add(
                        Severity.WARNING,
                        place,
                        "the lower bound of the parameter `%s` lies above its upper bound",
                        name)
                    .effect("no value meets both, so the parameter cannot be changed")
                    .help("correct the bounds");
              }
            });
  }
}
