package io.kbguard.engines;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;

/** Makes definitions for the tests of what the guards read in them. */
public final class Definitions {
  private Definitions() {}

  public static Definition withSpec(String spec) {
    String manifest =
        "{apiVersion: apps.kubeblocks.io/v1, kind: ComponentDefinition, metadata: {name: db}, spec:"
            + " %s}";
    try {
      List<Resource> all =
          Documents.read(manifest.formatted(spec)).stream().map(Resource::new).toList();
      return new Addon(all, Target.parse("1.0"), AddonScope.WHOLE, Addon.Surroundings.NONE)
          .definitions()
          .get(0);
    } catch (SyntaxException e) {
      throw new AssertionError(e);
    }
  }
}
