package io.kbguard.it.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.pods.Image;
import io.kbguard.it.pods.PodRunner;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** One Cluster of KubeBlocks, in a namespace of its own whose pods run. */
final class Deployed implements AutoCloseable {
  static final String NAME = "demo";
  static final String COMPONENT_LABEL = "apps.kubeblocks.io/component-name";

  private static final AtomicInteger SERIAL = new AtomicInteger();
  private static final String APPS = "/apis/apps.kubeblocks.io/v1";

  private final ControlPlane plane;
  private final String namespace = "scenario-" + SERIAL.incrementAndGet() + "x";
  private final PodRunner runner;
  private final SharedIndexInformer<Pod> informer;

  Deployed(ControlPlane plane, Function<String, Image> engines) {
    this.plane = plane;
    plane.api().kubectl("create", "namespace", namespace).orFail();
    AddonImages images = new AddonImages(plane, engines);
    runner = new PodRunner(plane.api().client(), namespace, Scratch.folder("pods"), images::byName);
    images.connect(runner);
    informer =
        plane.api().client().pods().inNamespace(namespace).withLabel(COMPONENT_LABEL).inform();
  }

  ControlPlane plane() {
    return plane;
  }

  String namespace() {
    return namespace;
  }

  PodRunner runner() {
    return runner;
  }

  Result kubectl(Object... arguments) {
    return plane
        .api()
        .kubectl(Stream.concat(Stream.of("-n", namespace), Stream.of(arguments)).toArray());
  }

  Result create(JsonNode object, String... flags) {
    Stream<String> words =
        Stream.concat(Stream.of("create", "-n", namespace, "-f", "-"), Stream.of(flags));
    return plane.api().kubectlWithInput(object.toString(), words.toArray());
  }

  /** Creates a request, and repeats that while kbguard is too busy for a verdict. */
  Result verdictOn(JsonNode object) {
    AtomicReference<Result> last = new AtomicReference<>();
    Patience.until(
        "a verdict",
        () -> {
          last.set(create(object));
          return !last.get().err().contains("[not-checked]");
        });
    return last.get();
  }

  /** Returns an entry of {@code volumeClaimTemplates}. */
  static ObjectNode claim(String volume) {
    return Json.yaml(
        "{name: %s, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
        volume);
  }

  /** Creates the Cluster, with a spec in YAML. */
  void createCluster(String spec) {
    ObjectNode cluster =
        Json.yaml("{apiVersion: apps.kubeblocks.io/v1, kind: Cluster, metadata: {name: %s}}", NAME);
    create(cluster.set("spec", Json.yaml("%s", spec).put("terminationPolicy", "Delete"))).orFail();
  }

  /** Returns an object or a list of this namespace, or a missing node. */
  JsonNode get(String apiPath, String resource) {
    String json = plane.api().client().raw(apiPath + "/namespaces/" + namespace + "/" + resource);
    return json == null ? MissingNode.getInstance() : JsonMapper.shared().readTree(json);
  }

  JsonNode cluster() {
    return get(APPS, "clusters/" + NAME);
  }

  /** Returns the pods by name, of all Components. */
  SortedMap<String, Pod> pods() {
    SortedMap<String, Pod> pods = new TreeMap<>();
    informer.getStore().list().forEach(pod -> pods.put(pod.getMetadata().getName(), pod));
    return pods;
  }

  /** Calls an action for each pod, and again whenever it changes. */
  void onEachPod(Consumer<Pod> action) {
    informer.addEventHandler(PodRunner.handler(action, pod -> {}));
  }

  /**
   * Returns for each pod a text that changes if it is replaced, or its first container restarts.
   */
  Map<String, String> starts() {
    Map<String, String> starts = new TreeMap<>();
    pods()
        .forEach(
            (name, pod) ->
                starts.put(
                    name,
                    pod.getMetadata().getUid()
                        + pod.getStatus().getContainerStatuses().stream()
                            .limit(1)
                            .map(ContainerStatus::getRestartCount)
                            .toList()));
    return starts;
  }

  /** Returns the pods of an earlier result of {@link #starts} that have restarted or gone since. */
  List<String> restartedSince(Map<String, String> earlier) {
    Map<String, String> now = starts();
    return earlier.keySet().stream().filter(pod -> !earlier.get(pod).equals(now.get(pod))).toList();
  }

  /** Waits until KubeBlocks has acted on the Cluster's latest spec, and reports a phase. */
  void awaitPhase(String phase) {
    Patience.untilAsserted(
        "the Cluster's phase",
        () -> {
          assertPhase(cluster(), phase);
          get(APPS, "components").get("items").forEach(component -> assertPhase(component, phase));
        });
  }

  /** Requires a phase of one of KubeBlocks' objects, from a status that is of its latest spec. */
  static void assertPhase(JsonNode object, String phase) {
    assertThat(object.at("/status/observedGeneration"))
        .isEqualTo(object.at("/metadata/generation"));
    assertThat(object.at("/status/phase").asString(""))
        .as("%s", object.path("status"))
        .isEqualTo(phase);
  }

  /** Takes a member down until {@link #revive}, as the loss of its node would. */
  void takeDown(String pod) {
    runner.hold(pod);
    kubectl("delete", "pod", pod, "--wait=false").orFail();
    Patience.until(
        pod + " is Pending",
        () ->
            Optional.ofNullable(pods().get(pod))
                .filter(p -> p.getStatus().getPodIP() == null)
                .isPresent());
  }

  void revive(String pod) {
    runner.unhold(pod);
  }

  /** Makes the API server refuse further pods. No controller counts the quota's use here. */
  void fillPodQuota() {
    int count = pods().size();
    kubectl("create", "quota", "pods", "--hard=pods=" + count).orFail();
    String status = "status: {hard: {pods: %1$d}, used: {pods: %1$d}}".formatted(count);
    kubectl("patch", "quota", "pods", "--subresource=status", "--type=merge", "-p", status)
        .orFail();
  }

  String password(String component, String account) {
    String secret = "secrets/%s-%s-account-%s".formatted(NAME, component, account);
    return new String(
        Base64.getDecoder().decode(get("/api/v1", secret).at("/data/password").asString()), UTF_8);
  }

  /** Returns the messages of kbguard's Events with a reason. */
  List<String> events(String reason) {
    return get("/api/v1", "events?fieldSelector=source%3Dkbguard,reason%3D" + reason)
        .get("items")
        .valueStream()
        .map(event -> event.get("message").asString())
        .toList();
  }

  /** Describes the objects and the logs, to explain a failure. */
  String report() {
    String kinds = "clusters,components,instancesets,opsrequests,pods,pvc,leases";
    return String.join(
        "\n\n",
        kubectl("get", kinds, "-L", "kubeblocks.io/role").text(),
        kubectl("get", "events", "--sort-by=.metadata.creationTimestamp").text(),
        "KBGUARD\n" + ownLines(plane.kbguardLog()),
        "MANAGER\n" + ownLines(plane.managerLog()),
        "PODS\n" + runner.report(25),
        kubectl("get", kinds, "-o", "yaml").text());
  }

  private String ownLines(String log) {
    List<String> own =
        log.lines()
            .filter(line -> line.contains(namespace) && !line.contains("allowed, 0 warnings"))
            .toList();
    return String.join("\n", own.subList(Math.max(0, own.size() - 200), own.size()));
  }

  /** Deletes the objects before the network, so that nothing dials an address that has gone. */
  @Override
  public void close() {
    try {
      kubectl("delete", "opsrequests,clusters", "--all", "--wait=false");
      kubectl("wait", "--for=delete", "pods", "--all", "--timeout=40s");
      plane.api().kubectl("delete", "namespace", namespace, "--wait=false").orFail();
      kubectl("delete", "pods", "--all", "--force", "--wait=false");
    } finally {
      informer.close();
      runner.close();
    }
  }
}
