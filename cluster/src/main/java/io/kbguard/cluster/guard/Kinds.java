package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.Api;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The kinds of object that the guards read, and the labels that tie them together. */
public final class Kinds {
  public static final ResourceDefinitionContext CLUSTERS =
      Api.type("apps.kubeblocks.io", "v1", "Cluster", true);
  public static final ResourceDefinitionContext COMPONENTS =
      Api.type("apps.kubeblocks.io", "v1", "Component", true);
  public static final ResourceDefinitionContext REQUESTS =
      Api.type("operations.kubeblocks.io", "v1alpha1", "OpsRequest", true);
  static final ResourceDefinitionContext ROLLOUTS =
      Api.type("apps.kubeblocks.io", "v1alpha1", "Rollout", true);
  static final ResourceDefinitionContext LEASES =
      Api.type("coordination.k8s.io", "v1", "Lease", true);
  static final ResourceDefinitionContext STATEFUL_SETS =
      Api.type("apps", "v1", "StatefulSet", true);
  static final ResourceDefinitionContext PRAVEGA =
      Api.type("zookeeper.pravega.io", "v1beta1", "ZookeeperCluster", true);

  public static final String CLUSTER_LABEL = "app.kubernetes.io/instance";
  static final String COMPONENT_LABEL = "apps.kubeblocks.io/component-name";
  static final String SHARDING_LABEL = "apps.kubeblocks.io/sharding-name";

  private Kinds() {}

  public static String label(JsonNode object, String key) {
    return object.at("/metadata/labels").path(key).asString("");
  }

  static String annotation(JsonNode object, String key) {
    return object.at("/metadata/annotations").path(key).asString("");
  }

  /** Returns an annotation that holds JSON, or a missing node if it is absent or damaged. */
  static JsonNode jsonAnnotation(JsonNode object, String key) {
    try {
      return JsonMapper.shared().readTree(annotation(object, key));
    } catch (JacksonException e) {
      return JsonNodeFactory.instance.missingNode();
    }
  }

  /** Returns an InstanceSet's list of what KubeBlocks has done for each pod, or a missing node. */
  public static JsonNode replicaRecords(JsonNode workload) {
    return jsonAnnotation(workload, "apps.kubeblocks.io/replicas-status").path("status");
  }

  /** Returns a copy of a mapping, or an empty one in place of anything else. */
  static ObjectNode copyOf(JsonNode mapping) {
    return mapping instanceof ObjectNode object
        ? object.deepCopy()
        : JsonNodeFactory.instance.objectNode();
  }

  public static List<String> strings(JsonNode list) {
    return list.valueStream().map(each -> each.asString("")).toList();
  }
}
