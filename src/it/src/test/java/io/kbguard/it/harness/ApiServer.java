package io.kbguard.it.harness;

import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A real kube-apiserver and its etcd on 127.0.0.1, with the KubeBlocks CRDs. There is no controller
 * manager: nothing collects garbage, removes a namespace or runs a pod.
 */
public final class ApiServer implements AutoCloseable {
  private static ApiServer shared;

  private final Path folder = Scratch.folder("api");
  private final Identity identity = Identity.shared();
  private final int port = Scratch.freePort();
  private final Deque<Daemon> daemons = new ArrayDeque<>();
  private final String token = UUID.randomUUID().toString();
  private final Program program;
  private final Path kubeconfig;
  private final KubernetesClient client;

  /** Returns the server that all tests of this JVM share. It ends with the JVM. */
  public static synchronized ApiServer shared() {
    if (shared == null) {
      ApiServer server = new ApiServer();
      server.installCrds(Crd.values());
      shared = server;
    }
    return shared;
  }

  /** Starts a server of the caller's own, with no CRDs. */
  public static ApiServer bare() {
    return new ApiServer();
  }

  private ApiServer() {
    kubeconfig = writeKubeconfig("admin", token);
    Path tokens = Scratch.write(folder.resolve("tokens"), token + ",admin,admin,system:masters\n");
    program =
        Program.of(Tools.find("kube-apiserver"), "--etcd-servers=" + startEtcd())
            .with(
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port)
            .with("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16")
            .with(
                "--tls-cert-file", identity.certificate(), "--tls-private-key-file", identity.key())
            .with("--token-auth-file", tokens, "--authorization-mode=RBAC")
            .with("--service-account-issuer", url(), "--service-account-key-file", identity.key())
            .with("--service-account-signing-key-file", identity.key())
            .with("--disable-admission-plugins=ServiceAccount");
    start();
    client =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
            .build();
  }

  private void start() {
    Daemon server = program.start(folder.resolve("kube-apiserver.log"));
    daemons.push(server);
    server.awaitUntil(() -> answers("/readyz") && answers("/api/v1/namespaces/default"));
  }

  /** Kills a {@link #bare} server, and starts it again on the same etcd. */
  public void restart() {
    daemons.pop().kill();
    start();
  }

  /** Sends a {@link #bare} server a signal, such as {@code STOP}. */
  public void signal(String name) {
    Program.of("sh", "-c", "kill -" + name + " " + daemons.getFirst().pid()).run().orFail();
  }

  private String startEtcd() {
    String clients = "http://127.0.0.1:" + Scratch.freePort();
    String peers = "http://127.0.0.1:" + Scratch.freePort();
    Daemon etcd =
        Program.of(Tools.find("etcd"), "--data-dir", folder.resolve("etcd"))
            .with("--listen-client-urls", clients, "--advertise-client-urls", clients)
            .with("--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers)
            .with("--initial-cluster", "default=" + peers)
            .start(folder.resolve("etcd.log"));
    daemons.push(etcd);
    etcd.awaitUntil(
        () ->
            identity.send(HttpRequest.newBuilder(URI.create(clients + "/health"))).statusCode()
                == 200);
    return clients;
  }

  private boolean answers(String path) {
    return identity.send(request(path)).statusCode() == 200;
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url() + path))
        .header("Authorization", "Bearer " + token);
  }

  /** Sends YAML once as the administrator. The client and kubectl would retry after a failure. */
  public HttpResponse<String> post(String path, String yaml) {
    return identity.send(
        request(path)
            .header("Content-Type", "application/yaml")
            .POST(HttpRequest.BodyPublishers.ofString(yaml)));
  }

  private Path writeKubeconfig(String user, String token) {
    return Scratch.write(
        folder.resolve(user + ".kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        current-context: it
        contexts: [{name: it, context: {cluster: it, user: it, namespace: default}}]
        clusters: [{name: it, cluster: {server: "%s", certificate-authority-data: "%s"}}]
        users: [{name: it, user: {token: "%s"}}]
        """
            .formatted(url(), identity.caBundle(), token));
  }

  public int port() {
    return port;
  }

  public String url() {
    return "https://127.0.0.1:" + port;
  }

  /** Returns the administrator's kubeconfig. */
  public Path kubeconfig() {
    return kubeconfig;
  }

  /** Returns a kubeconfig for a new service account, bound to the ClusterRole of the same name. */
  public Path kubeconfigOfRole(String role) {
    kubectl("create", "serviceaccount", role).orFail();
    kubectl(
            "create",
            "clusterrolebinding",
            role,
            "--clusterrole",
            role,
            "--serviceaccount",
            "default:" + role)
        .orFail();
    return kubeconfigOfAccount("default", role);
  }

  public Path kubeconfigOfAccount(String namespace, String name) {
    return writeKubeconfig(name, tokenOf(namespace, name));
  }

  public String tokenOf(String namespace, String account) {
    return kubectl("create", "token", "-n", namespace, account, "--duration=12h")
        .orFail()
        .out()
        .strip();
  }

  /** Returns the administrator's client, which must not be closed. */
  public KubernetesClient client() {
    return client;
  }

  public Result kubectl(Object... arguments) {
    return kubectlWithInput("", arguments);
  }

  public Result kubectlWithInput(String input, Object... arguments) {
    return Program.of(Tools.find("kubectl"), "--cache-dir", folder.resolve("kubectl"))
        .with(arguments)
        .env("KUBECONFIG", kubeconfig)
        .input(input)
        .run();
  }

  public Result apply(String manifests) {
    return kubectlWithInput(manifests, "apply", "-f", "-");
  }

  /** Returns a stored object. The arguments are those of {@code kubectl get}. */
  public JsonNode get(Object... arguments) {
    Object[] all =
        Stream.concat(Stream.of("get", "-o", "json"), Arrays.stream(arguments)).toArray();
    return JsonMapper.shared().readTree(kubectl(all).orFail().out());
  }

  public Result helm(Object... arguments) {
    return Program.of(Tools.find("helm"))
        .with(arguments)
        .env("KUBECONFIG", kubeconfig)
        .env("KUBECACHEDIR", folder.resolve("kubectl"))
        .env("HELM_CACHE_HOME", folder.resolve("helm/cache"))
        .env("HELM_CONFIG_HOME", folder.resolve("helm/config"))
        .env("HELM_DATA_HOME", folder.resolve("helm/data"))
        .run();
  }

  public static String manifestsOf(Crd... crds) {
    return Arrays.stream(crds).map(Crd::manifest).collect(Collectors.joining("\n---\n"));
  }

  /** Installs CRDs, and waits until their objects can be listed. */
  public void installCrds(Crd... crds) {
    kubectlWithInput(manifestsOf(crds), "create", "--validate=false", "-f", "-").orFail();
    String names = Arrays.stream(crds).map(Crd::fullName).collect(Collectors.joining(","));
    await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> kubectl("get", names).orFail());
  }

  /** Ends a {@link #bare} server. */
  @Override
  public void close() {
    client.close();
    daemons.forEach(Daemon::close);
  }
}
