package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
  static final String REPLICAS_STATUS = "apps.kubeblocks.io/replicas-status";
  static final String SHARDING_LABEL = "apps.kubeblocks.io/sharding-name";

  private Kinds() {}

  /** Returns the kind of a namespaced object. */
  static ResourceDefinitionContext typeOf(JsonNode object) {
    String version = object.path("apiVersion").asString("");
    int slash = version.indexOf('/');
    return Api.type(
        version.substring(0, Math.max(0, slash)),
        version.substring(slash + 1),
        object.path("kind").asString(""),
        true);
  }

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
    return jsonAnnotation(workload, REPLICAS_STATUS).path("status");
  }

  /** Whether a Component or an InstanceSet gives its pods volumes or roles. */
  public static boolean hasState(JsonNode object) {
    JsonNode spec = object.path("spec");
    return !spec.path("roles").isEmpty()
        || Stream.concat(Stream.of(spec), spec.path("instances").valueStream())
            .anyMatch(each -> !each.path("volumeClaimTemplates").isEmpty());
  }

  /** Returns a copy of a mapping, or an empty one in place of anything else. */
  static ObjectNode copyOf(JsonNode mapping) {
    return mapping instanceof ObjectNode object
        ? object.deepCopy()
        : JsonNodeFactory.instance.objectNode();
  }

  /** Reads a time, unless it is absent or damaged. */
  public static Optional<Instant> time(JsonNode text) {
    try {
      return text.stringValueOpt().map(Instant::parse);
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  public static List<String> strings(JsonNode list) {
    return list.valueStream().map(each -> each.asString("")).toList();
  }
}
