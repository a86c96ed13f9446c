package io.kbguard.cluster.inject;

import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.ResourceKind;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * What the user has chosen for injection.
 *
 * @param image kbguard's own image, whose entry point is the {@code kbguard} command
 * @param patterns the definitions that opt in without a label, matched as {@code compDef} is
 * @param enabled false stops new injection only
 */
public record InjectionSettings(String image, List<String> patterns, boolean enabled) {
  /** Whether an object that is being created gets the join step. A label of "false" always wins. */
  public boolean wants(JsonNode object) {
    String name = object.at("/metadata/name").asString("");
    boolean named =
        object.path("kind").asString("").equals(ResourceKind.COMPONENT_DEFINITION.toString())
            && !object.at("/metadata/labels").has(InjectionMetadata.OPT_IN)
            && patterns.stream().anyMatch(pattern -> new NamePattern(pattern).matches(name));
    return enabled && (named || InjectionMetadata.has(object, InjectionMetadata.OPT_IN));
  }
}
