package io.kbguard.cluster.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.etcd.EtcdClient;
import io.kbguard.ensemble.etcd.LiveCluster;
import io.kbguard.ensemble.etcd.Membership;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.zookeeper.ZooKeeperProbe;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Asks a workload's engine. It dials the workload's own pods, and no other address. */
final class Probes {
  private static final int ZOOKEEPER_PORT = 2181;

  private final Api api;

  Probes(Api api) {
    this.api = api;
  }

  static List<String> addresses(List<JsonNode> pods) {
    return pods.stream().map(Pods::address).filter(address -> !address.isEmpty()).toList();
  }

  boolean seesLeader(StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException {
    List<String> addresses = addresses(pods);
    if (addresses.isEmpty()) {
      return false;
    }
    if (step.isEtcd()) {
      return !liveClusters(etcd(step, pods), pods).isEmpty();
    }
    return zooKeeper(pods).seesLeader(addresses);
  }

  /** Returns a probe for the client port that one of the pods has. */
  ZooKeeperProbe zooKeeper(List<JsonNode> pods) throws IOException {
    int port =
        whole(pods)
            .at("/spec/containers")
            .valueStream()
            .flatMap(container -> Patches.named(container.path("ports"), "client").stream())
            .map(each -> each.path("containerPort").asInt(ZOOKEEPER_PORT))
            .findFirst()
            .orElse(ZOOKEEPER_PORT);
    return new ZooKeeperProbe(port);
  }

  /** Returns the clusters with quorum, the largest first. A pod counts if it answers as itself. */
  static List<LiveCluster> liveClusters(EtcdClient etcd, List<JsonNode> pods)
      throws InterruptedException {
    Map<String, Membership> voices = new TreeMap<>();
    for (Membership answer : etcd.survey(addresses(pods)).answers()) {
      pods.stream()
          .filter(pod -> Pods.address(pod).equals(answer.source()))
          .filter(pod -> answer.self().filter(self -> isAt(self, pod)).isPresent())
          .forEach(pod -> voices.put(Api.nameOf(pod), answer));
    }
    return LiveCluster.among(voices);
  }

  /**
   * Returns the name of the pod that a member stands for. It has no name before its first start.
   */
  static String podOf(Membership.Member member) {
    return member.name().isEmpty() ? Pod.nameIn(member.host()) : member.name();
  }

  /** Whether a member is that pod's, and not that of its namesake in another namespace. */
  static boolean isAt(Membership.Member member, JsonNode pod) {
    String name = Api.nameOf(pod);
    String host = member.host();
    return (podOf(member).equals(name) || Pod.nameIn(host).equals(name))
        && (!host.matches(".*\\.svc(\\..*)?")
            || host.contains("." + Api.namespaceOf(pod) + ".svc"));
  }

  /** Returns a client with the certificate and the account that one of the pods has. */
  EtcdClient etcd(StepContainer step, List<JsonNode> pods) throws IOException {
    JsonNode pod = whole(pods);
    Optional<JsonNode> mount = step.tlsMount(pod.path("spec"));
    Optional<Tls> tls = Optional.empty();
    if (mount.isPresent()) {
      String secret =
          Patches.named(pod.at("/spec/volumes"), mount.get().path("name").asString(""))
              .map(volume -> volume.at("/secret/secretName").asString(""))
              .orElse("");
      JsonNode data = secret(pod, secret);
      if (data.isEmpty()) {
        throw new IOException("the Component has no Secret " + secret + " of its own");
      }
      List<String> pem =
          step.tlsFiles().stream()
              .map(file -> decode(data.path(file.replaceFirst(".*/", ""))))
              .toList();
      tls = Optional.of(Tls.fromPem(pem.get(0), pem.get(1), pem.get(2)));
    }
    // The addon can turn TLS off for either port.
    Optional<Tls> clientTls = tls.filter(any -> !variable(pod, "CLIENT_TLS").equals("false"));
    Optional<Tls> peerTls = tls.filter(any -> !variable(pod, "PEER_TLS").equals("false"));
    Optional<Login> login =
        Optional.of(step.option("--user-var"))
            .filter(name -> !name.isEmpty() && clientTls.isPresent() == mount.isPresent())
            .map(
                name ->
                    new Login(variable(pod, name), variable(pod, step.option("--password-var"))))
            .filter(account -> !account.password().isEmpty());
    return new EtcdClient(
        Integer.parseInt(step.option("--client-port")), clientTls, peerTls, login);
  }

  /** Reads the first of some pods that still exists. Their outlines have no spec. */
  private JsonNode whole(List<JsonNode> pods) throws IOException {
    return pods.stream()
        .flatMap(pod -> api.get(Api.PODS, Api.namespaceOf(pod), Api.nameOf(pod)).stream())
        .findFirst()
        .orElseThrow(() -> new IOException("its pods have gone"));
  }

  /** Returns the value that a variable has in the pod's join step. */
  private String variable(JsonNode pod, String name) {
    JsonNode container =
        StepContainer.in(pod.path("spec"))
            .map(each -> (JsonNode) each.json())
            .orElse(pod.at("/spec/containers/0"));
    Optional<ObjectNode> own = Patches.named(container.path("env"), name);
    if (own.isPresent()) {
      JsonNode reference = own.get().at("/valueFrom/secretKeyRef");
      return reference.isObject()
          ? decode(
              secret(pod, reference.path("name").asString(""))
                  .path(reference.path("key").asString("")))
          : own.get().path("value").asString("");
    }
    return container
        .path("envFrom")
        .valueStream()
        .flatMap(
            source ->
                api
                    .get(
                        Api.CONFIG_MAPS,
                        Api.namespaceOf(pod),
                        source.at("/configMapRef/name").asString(""))
                    .stream())
        .map(map -> map.path("data").path(name).asString(""))
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** Returns the data of a Secret, or none unless that is the own one of the pod's Component. */
  private JsonNode secret(JsonNode pod, String name) {
    return api.get(Api.SECRETS, Api.namespaceOf(pod), name)
        .filter(secret -> belongsTo(secret, pod))
        .map(secret -> secret.path("data"))
        .orElseGet(JsonNodeFactory.instance::objectNode);
  }

  /** One that has lost its owner, as in a restore of the namespace, has KubeBlocks' labels. */
  static boolean belongsTo(JsonNode secret, JsonNode pod) {
    JsonNode owners = secret.at("/metadata/ownerReferences");
    JsonNode labels = secret.at("/metadata/labels");
    if (owners.isEmpty()) {
      return labels.path("app.kubernetes.io/managed-by").asString("").equals("kubeblocks")
          && Stream.of(Workload.CLUSTER_LABEL, Workload.COMPONENT_LABEL)
              .allMatch(
                  key ->
                      labels.has(key)
                          && labels.path(key).equals(pod.at("/metadata/labels").path(key)));
    }
    // A Component and its workload have one name.
    return owners
        .valueStream()
        .filter(owner -> owner.path("kind").asString("").equals("Component"))
        .anyMatch(owner -> Workload.ownerOf(pod).equals(owner.path("name").stringValueOpt()));
  }

  private static String decode(JsonNode base64) {
    return new String(Base64.getDecoder().decode(base64.asString("")), UTF_8);
  }
}
