package io.kbguard.it.join;

import io.kbguard.it.harness.Json;
import io.kbguard.it.join.Store.Type;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stands in for the InstanceSet and StatefulSet controllers: makes claims and pods from a stored
 * set.
 */
final class Instances {
  /** The annotation of a set whose pods are made as under {@code enableInstanceAPI}. */
  static final String THROUGH_INSTANCES = "test.kbguard.io/instance-api";

  private Instances() {}

  /** Deletes the pods beyond the set's size, and creates those that are missing. */
  static void align(Store store, JsonNode set) {
    int replicas = set.at("/spec/replicas").asInt();
    boolean ordered = set.at("/spec/podManagementPolicy").asString().equals("OrderedReady");
    String name = set.at("/metadata/name").asString();
    Map<String, Boolean> ready = new HashMap<>();
    for (var pod : store.api().client().pods().inNamespace(store.namespace()).list().getItems()) {
      String podName = pod.getMetadata().getName();
      ready.put(
          podName,
          !pod.isMarkedForDeletion()
              && io.fabric8.kubernetes.client.readiness.Readiness.isPodReady(pod));
      if (!pod.isMarkedForDeletion()
          && Integer.parseInt(podName.substring(name.length() + 1)) >= replicas) {
        store.delete(Type.POD, podName);
      }
    }
    for (int ordinal = 0; ordinal < replicas; ordinal++) {
      boolean mayStart =
          !ordered || ordinal == 0 || ready.getOrDefault(name + "-" + (ordinal - 1), false);
      if (mayStart && !ready.containsKey(name + "-" + ordinal)) {
        create(store, set, name + "-" + ordinal);
      }
    }
  }

  private static void create(Store store, JsonNode set, String name) {
    JsonNode owner = set.get("metadata");
    ObjectNode pod = (ObjectNode) set.at("/spec/template").deepCopy();
    ObjectNode labels = pod.withObject("/metadata/labels");
    if (set.get("kind").asString().equals("InstanceSet")) {
      labels.set("workloads.kubeblocks.io/instance", owner.get("name"));
      labels
          .put("workloads.kubeblocks.io/managed-by", "InstanceSet")
          .put("apps.kubeblocks.io/pod-name", name);
    }
    pod.withObject("/metadata")
        .put("name", name)
        .putArray("ownerReferences")
        .add(
            Json.yaml(
                "{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}",
                set.get("apiVersion"), set.get("kind"), owner.get("name"), owner.get("uid")));
    if (set.at("/metadata/annotations").has(THROUGH_INSTANCES)) {
      labels.remove("workloads.kubeblocks.io/instance");
      ((ObjectNode) pod.at("/metadata/ownerReferences/0"))
          .put("kind", "Instance")
          .put("name", name)
          .put("uid", "instance-" + name);
    }
    pod.withObject("/spec")
        .put("hostname", name)
        .put("subdomain", owner.get("name").asString() + "-headless");
    for (JsonNode template : set.at("/spec/volumeClaimTemplates")) {
      String volume = template.at("/metadata/name").asString();
      String claimName = volume + "-" + name;
      ObjectNode claim =
          Json.yaml(
              "{metadata: {name: %s, labels: %s}, spec: %s}",
              claimName, labels, template.get("spec"));
      if (store
          .get(Type.CLAIM, claimName)
          .orElseGet(() -> store.create(Type.CLAIM, claim))
          .get("metadata")
          .has("deletionTimestamp")) {
        return;
      }
      pod.withArray("/spec/volumes")
          .add(Json.yaml("{name: %s, persistentVolumeClaim: {claimName: %s}}", volume, claimName));
    }
    store.create(Type.POD, pod);
  }
}
