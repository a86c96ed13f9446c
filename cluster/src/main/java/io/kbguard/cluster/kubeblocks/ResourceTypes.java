package io.kbguard.cluster.kubeblocks;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import tools.jackson.databind.JsonNode;

/** The kinds of object that the guards read. */
public final class ResourceTypes {
  public static final ResourceDefinitionContext CLUSTERS =
      Api.type("apps.kubeblocks.io", "v1", "Cluster", true);
  public static final ResourceDefinitionContext COMPONENTS =
      Api.type("apps.kubeblocks.io", "v1", "Component", true);
  public static final ResourceDefinitionContext SHARDING_DEFINITIONS =
      Api.type("apps.kubeblocks.io", "v1", "ShardingDefinition", false);
  public static final ResourceDefinitionContext REQUESTS =
      Api.type("operations.kubeblocks.io", "v1alpha1", "OpsRequest", true);
  public static final ResourceDefinitionContext ROLLOUTS =
      Api.type("apps.kubeblocks.io", "v1alpha1", "Rollout", true);
  public static final ResourceDefinitionContext STATEFUL_SETS =
      Api.type("apps", "v1", "StatefulSet", true);

  public static final ResourceDefinitionContext NODES = Api.type("", "v1", "Node", false);
  public static final ResourceDefinitionContext VOLUMES =
      Api.type("", "v1", "PersistentVolume", false);
  public static final ResourceDefinitionContext BUDGETS =
      Api.type("policy", "v1", "PodDisruptionBudget", true);
  public static final ResourceDefinitionContext VALIDATING_WEBHOOKS =
      Api.type("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration", false);

  private ResourceTypes() {}

  /** Returns the kind of a namespaced object. */
  public static ResourceDefinitionContext typeOf(JsonNode object) {
    String version = object.path("apiVersion").asString("");
    int slash = version.indexOf('/');
    return Api.type(
        version.substring(0, Math.max(0, slash)),
        version.substring(slash + 1),
        object.path("kind").asString(""),
        true);
  }
}
