package io.kbguard.rules.pod;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;

/** A rule that looks at each entry point of an object: its commands, hooks, probes and actions. */
public interface EntryPointRule extends Rule {
  void check(EntryPoint entry, Addon addon, FindingCollector findings);

  @Override
  default void check(Resource resource, Addon addon, FindingCollector findings) {
    for (EntryPoint entry : EntryPoints.of(resource, addon)) {
      check(entry, addon, findings);
    }
  }
}
