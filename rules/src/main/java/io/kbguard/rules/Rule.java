package io.kbguard.rules;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import java.util.Optional;

/** One kind of defect. Its page is {@code docs/rules/<id>.md}. */
public interface Rule {
  /** Returns the name by which users know the rule. It never changes. */
  String id();

  /** Checks one object of the addon, of any kind. */
  void check(Resource resource, Addon addon, FindingCollector findings);

  /** Whether the rule also takes an object whose API version the others cannot read. */
  default boolean covers(Resource unreadable) {
    return false;
  }

  /** A rule that concerns ComponentDefinitions alone. */
  interface OfDefinitions extends Rule {
    void check(Definition definition, FindingCollector findings);

    @Override
    default void check(Resource resource, Addon addon, FindingCollector findings) {
      Optional<Definition> definition = addon.definition(resource);
      if (definition.isPresent()) {
        check(definition.get(), findings);
      }
    }
  }
}
