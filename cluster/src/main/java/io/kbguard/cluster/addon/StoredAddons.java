package io.kbguard.cluster.addon;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.ReadAccess;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a cluster holds of all its addons. */
public interface StoredAddons {
  /** The kinds that {@link #definitions} holds. */
  List<ResourceKind> KINDS =
      Stream.of(ResourceKind.values())
          .filter(kind -> kind.isJudgedAtAdmission() && !kind.isWrittenByUsers())
          .toList();

  /** The kinds that describe a Component's pods. Nothing can be judged or guarded without them. */
  List<ResourceKind> ESSENTIAL_KINDS =
      List.of(
          ResourceKind.COMPONENT_DEFINITION,
          ResourceKind.COMPONENT_VERSION,
          ResourceKind.PARAM_CONFIG_RENDERER,
          ResourceKind.PARAMETERS_DEFINITION);

  /** Returns the objects of all addons, apart from their ConfigMaps. */
  List<Resource> definitions();

  /** Returns the {@link #definitions} with their indexes. */
  default ResourceIndex catalog() {
    return new ResourceIndex(definitions());
  }

  Optional<Resource> configMap(String namespace, String name);

  /** Returns the Cluster that an OpsRequest names, if this can read Clusters. */
  default Optional<Resource> cluster(String namespace, String name) {
    return Optional.empty();
  }

  /**
   * Returns the kinds, none of them essential, that cannot be listed, each with its CRD's uid if
   * that is known.
   */
  default Map<ResourceKind, String> unreadable() {
    return Map.of();
  }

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
