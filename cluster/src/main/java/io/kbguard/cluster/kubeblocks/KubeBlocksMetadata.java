package io.kbguard.cluster.kubeblocks;

import tools.jackson.databind.JsonNode;

/** The labels and annotations that tie the objects of a Cluster together. */
public final class KubeBlocksMetadata {
  public static final String CLUSTER_LABEL = "app.kubernetes.io/instance";
  public static final String COMPONENT_LABEL = "apps.kubeblocks.io/component-name";
  public static final String SHARDING_LABEL = "apps.kubeblocks.io/sharding-name";
  public static final String SHARD_TEMPLATE_LABEL = "apps.kubeblocks.io/shard-template";
  public static final String ROLE_LABEL = "kubeblocks.io/role";
  public static final String REPLICAS_STATUS = "apps.kubeblocks.io/replicas-status";
  public static final String POST_PROVISION_DONE = "kubeblocks.io/post-provision-done";

  private KubeBlocksMetadata() {}

  public static String label(JsonNode object, String key) {
    return object.at("/metadata/labels").path(key).asString("");
  }

  public static String annotation(JsonNode object, String key) {
    return object.at("/metadata/annotations").path(key).asString("");
  }

  /** Returns an annotation that holds JSON, or a missing node if it is absent or damaged. */
  static JsonNode jsonAnnotation(JsonNode object, String key) {
    return JsonFields.parse(annotation(object, key));
  }

  /** Returns an InstanceSet's list of what KubeBlocks has done for each pod, or a missing node. */
  public static JsonNode replicaRecords(JsonNode workload) {
    return jsonAnnotation(workload, REPLICAS_STATUS).path("status");
  }
}
