package io.kbguard.cluster.workload;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.rules.model.Container;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Watches on the injected workloads and their pods. A cluster has thousands, so each is cut down to
 * the fields that a {@link WorkloadReconciler} goes by.
 */
public final class TrimmedWorkloads {
  private static final Map<String, String> INJECTED = Map.of(InjectionMetadata.INJECTED, "true");
  private static final String RESTARTS = "restarts";
  private static final Interner<JsonNode> SHARED = Interners.newWeakInterner();

  private TrimmedWorkloads() {}

  static Informer<JsonNode> ofWorkloads(Api api) {
    return api.watch(Api.WORKLOADS, INJECTED, TrimmedWorkloads::workload);
  }

  static Informer<JsonNode> ofPods(Api api) {
    return api.watch(Api.PODS, INJECTED, TrimmedWorkloads::pod);
  }

  public static JsonNode workload(JsonNode whole) {
    ObjectNode spec =
        pick(
            whole.path("spec"),
            "podManagementPolicy",
            "replicas",
            "ordinals",
            "defaultTemplateOrdinals",
            "flatInstanceOrdinal",
            "offlineInstances");
    for (JsonNode template : whole.at("/spec/instances")) {
      spec.withArrayProperty("instances").add(pick(template, "name", "replicas", "ordinals"));
    }
    Patches.named(whole.at("/spec/template/spec/initContainers"), Container.JOIN_STEP)
        .ifPresent(
            step ->
                spec.withArray("/template/spec/initContainers").add(pick(step, "name", "args")));
    ObjectNode trimmed = object();
    trimmed.set(
        "metadata",
        new Workload(whole).hasPendingJoin()
            ? metadata(whole, Permit.ANNOTATION, KubeBlocksMetadata.REPLICAS_STATUS)
            : metadata(whole, Permit.ANNOTATION));
    trimmed.set("status", SHARED.intern(pick(whole.path("status"), "assignedOrdinals")));
    return trimmed.set("spec", SHARED.intern(spec));
  }

  static JsonNode pod(JsonNode whole) {
    ObjectNode labels =
        pick(
            whole.at("/metadata/labels"),
            KubeBlocksMetadata.ROLE_LABEL,
            KubeBlocksMetadata.CLUSTER_LABEL,
            KubeBlocksMetadata.COMPONENT_LABEL);
    ObjectNode metadata =
        metadata(whole, InjectionMetadata.FOUNDERS).set("labels", SHARED.intern(labels));
    for (JsonNode owner : whole.at("/metadata/ownerReferences")) {
      metadata
          .withArrayProperty("ownerReferences")
          .add(SHARED.intern(pick(owner, "kind", "name", "uid")));
    }
    int restarts =
        whole
            .at("/status/containerStatuses")
            .valueStream()
            .mapToInt(status -> status.path("restartCount").asInt(0))
            .sum();
    ObjectNode trimmed = object();
    trimmed.set("metadata", metadata);
    return trimmed.set(
        "status", pick(whole.path("status"), "phase", "podIP").put(RESTARTS, restarts));
  }

  /** Returns how often the containers of a trimmed pod have restarted. */
  public static int restartsOf(JsonNode pod) {
    return pod.path("status").path(RESTARTS).asInt(0);
  }

  private static ObjectNode metadata(JsonNode whole, String... annotations) {
    ObjectNode metadata =
        pick(
            whole.path("metadata"),
            "namespace",
            "name",
            "uid",
            "resourceVersion",
            "creationTimestamp",
            "deletionTimestamp");
    // A patch can add an annotation only if it knows whether the object has any.
    whole
        .path("metadata")
        .optional("annotations")
        .ifPresent(all -> metadata.set("annotations", SHARED.intern(pick(all, annotations))));
    return metadata;
  }

  private static ObjectNode pick(JsonNode from, String... fields) {
    ObjectNode picked = object();
    for (String field : fields) {
      from.optional(field).ifPresent(value -> picked.set(field, value));
    }
    return picked;
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}
