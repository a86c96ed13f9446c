package io.kbguard.it.harness;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** The kinds of KubeBlocks and of the Pravega operator that the tests store. */
public enum Crd {
  COMPONENT_DEFINITION("apps", "v1", "ComponentDefinition", "Cluster"),
  COMPONENT_VERSION("apps", "v1", "ComponentVersion", "Cluster"),
  PARAM_CONFIG_RENDERER("parameters", "v1alpha1", "ParamConfigRenderer", "Cluster"),
  PARAMETERS_DEFINITION("parameters", "v1alpha1", "ParametersDefinition", "Cluster"),
  SHARDING_DEFINITION("apps", "v1", "ShardingDefinition", "Cluster"),
  CLUSTER("apps", "v1", "Cluster", "Namespaced"),
  COMPONENT("apps", "v1", "Component", "Namespaced"),
  INSTANCE_SET("workloads", "v1", "InstanceSet", "Namespaced"),
  OPS_REQUEST("operations", "v1alpha1", "OpsRequest", "Namespaced"),
  ROLLOUT("apps", "v1alpha1", "Rollout", "Namespaced"),
  ZOOKEEPER_CLUSTER("zookeeper.pravega.io", "v1beta1", "ZookeeperCluster", "Namespaced");

  private final String group;
  private final String version;
  private final String kind;
  private final String scope;

  Crd(String group, String version, String kind, String scope) {
    this.group = group.contains(".") ? group : group + ".kubeblocks.io";
    this.version = version;
    this.kind = kind;
    this.scope = scope;
  }

  /** Returns the folder of upstream CRDs that the property {@code kbguard.crds} names, if any. */
  public static Optional<Path> upstream() {
    return Optional.of(System.getProperty("kbguard.crds", ""))
        .filter(folder -> !folder.isEmpty())
        .map(Tools.ROOT::resolve);
  }

  public String plural() {
    return kind.toLowerCase(Locale.ROOT) + "s";
  }

  /** Returns the name of the CRD, by which kubectl also knows its objects. */
  public String fullName() {
    return plural() + "." + group;
  }

  public ResourceDefinitionContext context() {
    return new ResourceDefinitionContext.Builder()
        .withGroup(group)
        .withVersion(version)
        .withKind(kind)
        .withPlural(plural())
        .withNamespaced(scope.equals("Namespaced"))
        .build();
  }

  String manifest() {
    // Rollouts came with 1.1, and the operator's kind is no part of KubeBlocks.
    return upstream()
        .map(folder -> folder.resolve(group + "_" + plural() + ".yaml"))
        .filter(file -> Files.exists(file) || (this != ROLLOUT && this != ZOOKEEPER_CLUSTER))
        .map(Scratch::read)
        .orElseGet(this::openManifest);
  }

  private String openManifest() {
    return """
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: %s}
    spec:
      group: %s
      names: {kind: %s, plural: %s}
      scope: %s
      versions:
        - name: %s
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                status: {type: object, x-kubernetes-preserve-unknown-fields: true}
    """
        .formatted(fullName(), group, kind, plural(), scope, version);
  }
}
