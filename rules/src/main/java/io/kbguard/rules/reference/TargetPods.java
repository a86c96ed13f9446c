package io.kbguard.rules.reference;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import java.util.List;

/** Questions about the pods that an object's actions and settings apply to. */
final class TargetPods {
  private TargetPods() {}

  /** Returns the definitions in whose pods an object's actions run. */
  static List<Definition> of(Resource resource, Addon addon) {
    return resource.is(ResourceKind.SHARDING_DEFINITION)
        ? addon.definitions(resource.spec().get("template", "compDef"))
        : addon.definition(resource).stream().toList();
  }

  /** Whether a container that the pod lacks would be there under other values. */
  static boolean isSwitchedOff(String container, Definition definition) {
    return definition.addon().surroundings().templateNames().contains(container)
        || definition.releases().stream()
            .anyMatch(release -> release.node().get("images", container).isPresent());
  }
}
