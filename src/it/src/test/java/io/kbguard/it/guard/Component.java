package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that KubeBlocks keeps for one Component of the Cluster {@code demo}, and the requests
 * that people and the manager send about it.
 */
public final class Component {
  public static final String APPS = "apps.kubeblocks.io/v1";
  public static final String OPERATIONS = "operations.kubeblocks.io/v1alpha1";
  public static final String WORKLOADS = "workloads.kubeblocks.io/v1";

  public final Namespace namespace;
  private final String name;
  private final Definition definition;
  private final Subnet subnet;
  private final int index;
  private final String labels;
  private final String workloadOwner;
  private boolean hasInstances;

  public Component(
      Namespace namespace, String name, Definition definition, Subnet subnet, int replicas) {
    this(namespace, name, definition, definition.store(namespace.api()), subnet, replicas);
  }

  /** {@code compDef} names a stored definition, and {@code definition} shapes the pods. */
  public Component(
      Namespace namespace,
      String name,
      Definition definition,
      String compDef,
      Subnet subnet,
      int replicas) {
    this(namespace, name, definition, compDef, subnet, replicas, false);
  }

  /** Makes one shard of the sharding {@code shard}, which the Cluster must list. */
  public static Component shard(
      Namespace namespace, String id, Definition definition, Subnet subnet, int replicas) {
    return new Component(
        namespace,
        "shard-" + id,
        definition,
        definition.store(namespace.api()),
        subnet,
        replicas,
        true);
  }

  private Component(
      Namespace namespace,
      String name,
      Definition definition,
      String compDef,
      Subnet subnet,
      int replicas,
      boolean isShard) {
    this.namespace = namespace;
    this.name = name;
    this.definition = definition;
    this.subnet = subnet;
    labels =
        "app.kubernetes.io/managed-by: kubeblocks, app.kubernetes.io/instance: demo,"
            + " apps.kubeblocks.io/component-name: "
            + name
            + (isShard ? ", apps.kubeblocks.io/sharding-name: shard" : "");
    index =
        isShard
            ? -1
            : addToCluster(
                "{name: %s, componentDef: %s, replicas: %d}".formatted(name, compDef, replicas));
    String metadata = "metadata: {name: demo-%s, labels: {%s}}\n".formatted(name, labels);
    namespace
        .create(
            APPS,
            "Component",
            metadata + "spec: {compDef: %s, replicas: %d}".formatted(compDef, replicas))
        .run();
    String spec =
        """
        spec:
          replicas: %d
          roles: %s
          selector: {matchLabels: {%s}}
          template: {metadata: {labels: {%3$s}}, spec: {containers: [%s]}}
        """
            .formatted(replicas, definition.roles(), labels, definition.container());
    JsonNode workload = namespace.create(WORKLOADS, "InstanceSet", metadata + spec).run();
    workloadOwner =
        "{apiVersion: %s, kind: InstanceSet, name: demo-%s, uid: %s, controller: true}"
            .formatted(WORKLOADS, name, workload.at("/metadata/uid").asString());
    recordJoins(replicas, replicas);
    IntStream.range(0, replicas).forEach(this::runPod);
  }

  private int addToCluster(String spec) {
    if (namespace.list(APPS, "clusters").isEmpty()) {
      String fields =
          "metadata: {name: demo}\nspec: {terminationPolicy: Delete, componentSpecs: [%s]}";
      namespace.create(APPS, "Cluster", fields.formatted(spec)).run();
      return 0;
    }
    String patch = "[{op: add, path: /spec/componentSpecs/-, value: %s}]".formatted(spec);
    return patchCluster(patch).run().at("/spec/componentSpecs").size() - 1;
  }

  /**
   * Writes the InstanceSet's record, in which the first pods have joined and the others have not.
   */
  public void recordJoins(int replicas, int joined) {
    ObjectNode record = JsonNodeFactory.instance.objectNode().put("replicas", replicas);
    for (int ordinal = 0; ordinal < replicas; ordinal++) {
      ObjectNode entry =
          record.withArray("status").addObject().put("name", pod(ordinal)).put("provisioned", true);
      if (!definition.traits().contains(Definition.Trait.NO_MEMBER_JOIN)) {
        entry.put("memberJoined", ordinal < joined);
      }
    }
    String patch = "metadata: {annotations: {apps.kubeblocks.io/replicas-status: '%s'}}";
    namespace.call("PATCH", WORKLOADS, "instancesets/demo-" + name, patch.formatted(record)).run();
  }

  public String pod(int ordinal) {
    return "demo-" + name + "-" + ordinal;
  }

  public void runPod(int ordinal) {
    runPodAt(ordinal, subnet.address(ordinal));
  }

  public void runPodAt(int ordinal, String address) {
    runPodAt(ordinal, address, "nodeName: " + namespace.nodeOf(pod(ordinal)));
  }

  private void runPodAt(int ordinal, String address, String placement) {
    String role = definition.role(ordinal);
    namespace.runPod(
        pod(ordinal),
        metadata(ordinal, role.isEmpty() ? "" : ", kubeblocks.io/role: " + role),
        definition.container(),
        address,
        placement);
    countPods();
  }

  /** Makes a pod anew, with the fields of its spec that say where it runs. */
  public void placePod(int ordinal, String placement) {
    namespace.call("DELETE", "v1", "pods/" + pod(ordinal), "").real().send();
    runPodAt(ordinal, subnet.address(ordinal), placement);
  }

  /** Creates a pod that no node has taken. */
  public void createPendingPod(int ordinal) {
    createPendingPod(ordinal, "volumes: []");
  }

  public void createPendingPod(int ordinal, String volumes) {
    String fields = "metadata: {name: %s, %s}\nspec: {containers: [%s], %s}";
    namespace
        .create(
            "v1",
            "Pod",
            fields.formatted(pod(ordinal), metadata(ordinal, ""), definition.container(), volumes))
        .run();
    countPods();
  }

  private String metadata(int ordinal, String moreLabels) {
    String owner =
        hasInstances
            ? "{apiVersion: %s, kind: Instance, name: %s, uid: %s, controller: true}"
                .formatted(WORKLOADS, pod(ordinal), UUID.randomUUID())
            : workloadOwner;
    return "labels: {%s%s}, ownerReferences: [%s]".formatted(labels, moreLabels, owner);
  }

  /** Makes the pods again, each owned by an Instance, as under {@code enableInstanceAPI}. */
  public void useInstances(int replicas) {
    hasInstances = true;
    for (int ordinal = 0; ordinal < replicas; ordinal++) {
      deletePod(ordinal);
      runPod(ordinal);
    }
  }

  public Call patchPod(int ordinal, String patch) {
    return namespace.patch("v1", "pods/" + pod(ordinal), patch);
  }

  public Call patchComponent(String patch) {
    return namespace.patch(APPS, "components/demo-" + name, patch);
  }

  public Call patchWorkload(String patch) {
    return namespace.patch(WORKLOADS, "instancesets/demo-" + name, patch);
  }

  /** Stores fields of its spec in all three objects, as the manager does for a started request. */
  public void settle(Map<String, Object> fields) {
    String queue = "metadata: {annotations: {kubeblocks.io/ops-request: %s}}";
    patchCluster(queue.formatted("'[{\"name\": \"settle\"}]'")).run();
    edit(fields).as(Call.MANAGER).run();
    patchCluster(queue.formatted("null")).run();
    String spec =
        fields.entrySet().stream()
            .map(field -> field.getKey() + ": " + field.getValue())
            .collect(Collectors.joining(", ", "spec: {", "}"));
    patchComponent(spec).as(Call.MANAGER).run();
    patchWorkload(spec).as(Call.MANAGER).run();
  }

  /** Stores a Secret {@code demo-NAME-SUFFIX}, with this Component as its owner or with none. */
  public void storeSecret(String suffix, Map<String, String> data, boolean owned) {
    String owner =
        "{apiVersion: %s, kind: Component, name: demo-%s, uid: %s}"
            .formatted(
                APPS,
                name,
                namespace
                    .call("GET", APPS, "components/demo-" + name, "")
                    .run()
                    .at("/metadata/uid")
                    .asString());
    String secret = "demo-" + name + "-" + suffix;
    namespace.call("DELETE", "v1", "secrets/" + secret, "").real().send();
    String fields = "metadata: {name: %s, ownerReferences: [%s]}\nstringData: %s";
    namespace
        .create(
            "v1",
            "Secret",
            fields.formatted(
                secret, owned ? owner : "", JsonMapper.shared().writeValueAsString(data)))
        .run();
  }

  /** Returns the ledger in its Lease, or a missing node. */
  public JsonNode ledger() {
    JsonNode lease =
        namespace
            .call("GET", Namespace.LEASES, "leases/kbguard-demo-" + name, "")
            .real()
            .send()
            .json();
    return JsonMapper.shared()
        .readTree(lease.at("/metadata/annotations").path("kbguard.io/ledger").asString(""));
  }

  /**
   * Returns a Lease that release 0.1.0 wrote, with this Component's UIDs and the present time. It
   * clears the first pod, and waives a roll of all three.
   */
  public String leaseOfTheFirstRelease() throws IOException {
    String text =
        Resources.toString(Resources.getResource(Component.class, "lease-0.1.0.json"), UTF_8);
    JsonNode metadata = JsonMapper.shared().readTree(text).path("metadata");
    JsonNode ledger =
        JsonMapper.shared().readTree(metadata.at("/annotations/kbguard.io~1ledger").asString());
    for (int ordinal = 0; ordinal < 3; ordinal++) {
      String uid = ledger.path("waived").path(pod(ordinal)).path("pod").asString().split("/")[0];
      text = text.replace(uid, patchPod(ordinal, "{}").run().at("/metadata/uid").asString());
    }
    return text.replace(
            metadata.at("/ownerReferences/0/uid").asString(),
            patchComponent("{}").run().at("/metadata/uid").asString())
        .replace(ledger.findValue("at").asString(), String.valueOf(Instant.now().getEpochSecond()));
  }

  /** Runs a command of kbguard's on this namespace, as from outside a cluster. */
  public Result run(String command, Object... arguments) {
    return Program.of(
            "env", "-u", "KUBERNETES_SERVICE_HOST", Tools.KBGUARD, command, "-n", namespace.name())
        .with(arguments)
        .env("KUBECONFIG", namespace.api().kubeconfig())
        .run();
  }

  /** Writes the InstanceSet's status, as its controller does when a pod comes or goes. */
  public void countPods() {
    String path = "instancesets/demo-" + name;
    JsonNode generation =
        namespace.call("GET", WORKLOADS, path, "").run().at("/metadata/generation");
    long pods =
        namespace.list("v1", "pods").stream()
            .filter(
                pod ->
                    pod.at("/metadata/ownerReferences/0/name").asString("").equals("demo-" + name))
            .count();
    String status = "status: {observedGeneration: %s, replicas: %d}".formatted(generation, pods);
    namespace.call("PATCH", WORKLOADS, path + "/status", status).run();
  }

  /** Changes the InstanceSet's spec, which its controller has not yet seen. */
  public void wantPods(int replicas) {
    patchWorkload("spec: {replicas: %d}".formatted(replicas)).as(Call.MANAGER).run();
  }

  public void setReady(int ordinal, boolean ready) {
    namespace.setStatus(pod(ordinal), subnet.address(ordinal), ready);
  }

  public void deletePod(int ordinal) {
    namespace.call("DELETE", "v1", "pods/" + pod(ordinal), "").run();
    countPods();
  }

  public void enableTls() {
    patchComponent("spec: {tlsConfig: {enable: true, issuer: {name: KubeBlocks}}}").run();
  }

  /** Returns an OpsRequest with one entry for this Component, in a list such as {@code restart}. */
  public Ops ops(String type, String list, String fields) {
    return new Ops(
        namespace, type, "%s: [{componentName: %s, %s}]".formatted(list, name, fields), "");
  }

  public Ops restart() {
    return ops("Restart", "restart", "");
  }

  public Ops upgrade() {
    return new Ops(
        namespace,
        "Upgrade",
        "upgrade: {components: [{componentName: %s, serviceVersion: 2.0.0}]}".formatted(name),
        "");
  }

  public Ops resize() {
    return ops("VerticalScaling", "verticalScaling", "limits: {memory: 2Gi}");
  }

  public Ops scaleOut(int more) {
    return scale("scaleOut: {replicaChanges: " + more + "}");
  }

  public Ops scaleIn(int fewer) {
    return scale("scaleIn: {replicaChanges: " + fewer + "}");
  }

  public Ops remove(int ordinal) {
    return scale("scaleIn: {onlineInstancesToOffline: [" + pod(ordinal) + "]}");
  }

  private Ops scale(String fields) {
    return ops("HorizontalScaling", "horizontalScaling", fields);
  }

  public Ops rebuild(int ordinal, boolean inPlace) {
    return ops(
        "RebuildInstance",
        "rebuildFrom",
        "inPlace: %s, instances: [{name: %s}]".formatted(inPlace, pod(ordinal)));
  }

  public Ops switchover(int from, int to) {
    return ops(
        "Switchover",
        "switchover",
        "instanceName: %s, candidateName: %s".formatted(pod(from), pod(to)));
  }

  public Call rollout(String strategy) {
    return namespace.create(
        "apps.kubeblocks.io/v1alpha1",
        "Rollout",
        """
        metadata: {name: next}
        spec: {clusterName: demo, components: [{name: %s, serviceVersion: 2.0.0, strategy: {%s: {}}}]}
        """
            .formatted(name, strategy));
  }

  /** Returns an update of the Cluster that sets fields of this Component's spec. */
  public Call edit(Map<String, Object> fields) {
    return patchCluster(
        fields.entrySet().stream()
            .map(
                field ->
                    "{op: add, path: /spec/componentSpecs/%d/%s, value: %s}"
                        .formatted(index, field.getKey(), field.getValue()))
            .collect(Collectors.joining(", ", "[", "]")));
  }

  public Call patchCluster(String patch) {
    return namespace.call("PATCH", APPS, "clusters/demo", patch);
  }

  public Call evict(int ordinal) {
    String eviction =
        "{apiVersion: policy/v1, kind: Eviction, metadata: {name: %s}}".formatted(pod(ordinal));
    return namespace.call("POST", "v1", "pods/" + pod(ordinal) + "/eviction", eviction);
  }

  /** Returns the step of a roll in which the manager deletes a pod. */
  public Call replace(int ordinal) {
    return namespace.call("DELETE", "v1", "pods/" + pod(ordinal), "").as(Call.MANAGER);
  }

  /** Returns the step of a roll in which the manager restarts a pod in place. */
  public Call changeImage(int ordinal) {
    String patch = "[{op: replace, path: /spec/containers/0/image, value: 'example.invalid/%s:2'}]";
    return namespace
        .call("PATCH", "v1", "pods/" + pod(ordinal), patch.formatted(definition.engine()))
        .as(Call.MANAGER);
  }
}
