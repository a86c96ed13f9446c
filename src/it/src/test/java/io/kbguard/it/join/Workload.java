package io.kbguard.it.join;

import io.kbguard.it.harness.Json;
import io.kbguard.it.join.Store.Type;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What KubeBlocks makes of a stored definition for one Component: its files and its InstanceSet.
 */
record Workload(Store store, String cluster, String component, JsonNode definition, boolean tls) {
  /** The container in which actions run. */
  static final String AGENT = "kbagent";

  String name() {
    return cluster + "-" + component;
  }

  String pod(int ordinal) {
    return name() + "-" + ordinal;
  }

  String fqdn(int ordinal) {
    return pod(ordinal) + "." + domain();
  }

  String domain() {
    return name() + "-headless." + store.namespace() + ".svc.cluster.local";
  }

  JsonNode action(String action) {
    return spec().path("lifecycleActions").path(action);
  }

  List<String> claims(int ordinal) {
    return spec()
        .path("volumes")
        .valueStream()
        .map(v -> v.get("name").asString() + "-" + pod(ordinal))
        .toList();
  }

  private JsonNode spec() {
    return definition.get("spec");
  }

  Map<String, String> vars(int replicas, IntStream leaders) {
    List<Integer> all = IntStream.range(0, replicas).boxed().toList();
    Map<String, String> sources =
        Map.of(
            "/componentVarRef/podFQDNs",
                all.stream().map(this::fqdn).collect(Collectors.joining(",")),
            "/componentVarRef/podNames",
                all.stream().map(this::pod).collect(Collectors.joining(",")),
            "/componentVarRef/podFQDNsForRole",
                leaders.mapToObj(this::fqdn).collect(Collectors.joining(",")),
            "/componentVarRef/replicas", Integer.toString(replicas),
            "/componentVarRef/componentName", name(),
            "/clusterVarRef/clusterName", cluster,
            "/clusterVarRef/namespace", store.namespace(),
            "/tlsVarRef/enabled", Boolean.toString(tls));
    Map<String, String> vars = new TreeMap<>();
    for (JsonNode var : spec().path("vars")) {
      JsonNode from = var.path("valueFrom");
      String value =
          from.isMissingNode()
              ? var.path("value").asString("")
              : sources.keySet().stream()
                  .filter(key -> !from.at(key).isMissingNode())
                  .map(sources::get)
                  .findFirst()
                  .orElseThrow(() -> new IllegalArgumentException("No stand-in for " + var));
      vars.put(var.get("name").asString(), value);
    }
    return vars;
  }

  /** Writes the ConfigMaps. A file that is managed externally is rendered only once. */
  void writeFiles(Map<String, String> vars) {
    store.put(Type.CONFIG_MAP, object(name() + "-env").set("data", Json.tree(vars)));
    for (JsonNode file : files()) {
      String target = name() + "-" + file.get("name").asString();
      if (!file.path("externalManaged").asBoolean(false)
          || store.get(Type.CONFIG_MAP, target).isEmpty()) {
        JsonNode data =
            store.get(Type.CONFIG_MAP, file.get("template").asString()).orElseThrow().get("data");
        store.put(
            Type.CONFIG_MAP,
            object(target)
                .set("data", data.toString().contains("{{") ? Templates.render(data, vars) : data));
      }
    }
  }

  private List<JsonNode> files() {
    return Stream.concat(spec().path("configs").valueStream(), spec().path("scripts").valueStream())
        .toList();
  }

  ObjectNode object(String name) {
    ObjectNode object = Json.yaml("metadata: {name: %s}", name);
    object.withObject("/metadata/labels").setAll(selector());
    return object;
  }

  private ObjectNode selector() {
    return Json.yaml(
        """
        app.kubernetes.io/managed-by: kubeblocks
        app.kubernetes.io/instance: %s
        apps.kubeblocks.io/component-name: %s
        """,
        cluster, component);
  }

  ObjectNode instanceSet(int replicas) {
    ObjectNode labels = selector();
    labels.put("app.kubernetes.io/component", definition.at("/metadata/name").asString());
    spec()
        .path("labels")
        .properties()
        .forEach(label -> labels.set(label.getKey(), label.getValue()));
    ObjectNode set = object(name());
    set.withObject("/metadata/labels").setAll(labels);
    ObjectNode spec = set.putObject("spec").put("replicas", replicas);
    spec.put("podManagementPolicy", spec().path("podManagementPolicy").asString("OrderedReady"));
    spec.set("roles", spec().get("roles"));
    spec.withObject("/selector/matchLabels").setAll(selector());
    spec.withObject("/template/metadata/labels").setAll(labels);
    spec.withObject("/template").set("spec", podSpec());
    for (JsonNode volume : spec().path("volumes")) {
      spec.withArray("/volumeClaimTemplates")
          .add(
              Json.yaml(
                  "{metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], resources:"
                      + " {requests: {storage: 1Gi}}}}",
                  volume.get("name")));
    }
    return set;
  }

  private ObjectNode podSpec() {
    ObjectNode pod = (ObjectNode) spec().get("runtime").deepCopy();
    ArrayNode volumes = pod.withArray("/volumes");
    ArrayNode containers = pod.withArray("/containers");
    for (JsonNode file : files()) {
      volumes.add(
          Json.yaml(
              "{name: %s, configMap: {name: %s-%s, defaultMode: %d}}",
              file.get("volumeName"),
              name(),
              file.get("name").asString(),
              file.path("defaultMode").asInt(0444)));
    }
    ObjectNode agent = agent(containers);
    containers.add(
        agent
            .deepCopy()
            .put("name", AGENT)
            .set("command", Json.tree(List.of("sleep", "infinity"))));
    if (!action("dataLoad").isMissingNode()) {
      pod.withArray("/initContainers").add(worker(agent));
    }
    if (tls) {
      JsonNode volume = spec().at("/tls/volumeName");
      volumes.add(
          Json.yaml(
              "{name: %s, secret: {secretName: %s-tls-certs, defaultMode: 384}}", volume, name()));
      containers.forEach(
          c ->
              c.withArray("/volumeMounts")
                  .add(
                      Json.yaml(
                          "{name: %s, mountPath: %s, readOnly: true}",
                          volume, spec().at("/tls/mountPath"))));
    }
    Stream.concat(pod.path("initContainers").valueStream(), containers.valueStream())
        .forEach(
            c -> c.withArray("/envFrom").add(Json.yaml("configMapRef: {name: %s-env}", name())));
    return pod;
  }

  /**
   * The agent borrows the mounts of the container that the actions name, and none of its variables.
   */
  private ObjectNode agent(ArrayNode containers) {
    List<JsonNode> execs =
        spec().path("lifecycleActions").valueStream().map(a -> a.path("exec")).toList();
    JsonNode lender =
        containers
            .valueStream()
            .filter(c -> execs.stream().anyMatch(e -> e.path("container").equals(c.get("name"))))
            .findFirst()
            .orElseThrow();
    ObjectNode agent =
        Json.yaml(
            "env: [{name: KB_AGENT_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]");
    agent.set(
        "image",
        execs.stream().filter(e -> e.has("image")).findFirst().orElse(lender).get("image"));
    agent.set("volumeMounts", lender.get("volumeMounts").deepCopy());
    execs.forEach(exec -> exec.path("env").forEach(agent.withArray("/env")::add));
    return agent;
  }

  /**
   * Runs dataLoad, with nothing to read, after the definition's init containers in a new replica.
   */
  private ObjectNode worker(ObjectNode agent) {
    ObjectNode worker = agent.deepCopy().put("name", "kbagent-worker");
    worker
        .putArray("command")
        .add("sh")
        .add("-c")
        .add("case ,$NEW_REPLICAS, in *,$KB_AGENT_POD_NAME,*) exec \"$@\" ;; esac")
        .add("worker");
    action("dataLoad").at("/exec/command").forEach(worker.withArray("/command")::add);
    return worker;
  }
}
