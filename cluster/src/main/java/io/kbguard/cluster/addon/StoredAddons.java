package io.kbguard.cluster.addon;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.ReadAccess;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import java.util.List;
import java.util.Optional;

/** What a cluster holds of all its addons. */
public interface StoredAddons {
  /** The kinds that {@link #definitions} holds. */
  List<ResourceKind> KINDS =
      List.of(
          ResourceKind.COMPONENT_DEFINITION,
          ResourceKind.COMPONENT_VERSION,
          ResourceKind.PARAM_CONFIG_RENDERER,
          ResourceKind.PARAMETERS_DEFINITION);

  /** Returns the definitions, versions, renderers and ParametersDefinitions. */
  List<Resource> definitions();

  /** Returns the {@link #definitions} with their indexes. */
  default ResourceIndex catalog() {
    return new ResourceIndex(definitions());
  }

  Optional<Resource> configMap(String namespace, String name);

  /** Returns how much of this the author of a request may be shown. */
  default ReadAccess accessOf(AdmissionRequest request) {
    return ReadAccess.ALL;
  }

  /** Whether it is read with a server's rights, which those who get the results may not have. */
  default boolean isPrivileged() {
    return false;
  }

  /** Returns the rules, with the cluster's own schemas. */
  Checker checker();

  /** Returns the KubeBlocks that the cluster runs, if that can be told. */
  Optional<Target> target();
}
