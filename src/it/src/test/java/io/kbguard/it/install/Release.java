package io.kbguard.it.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The chart, installed by Helm on an API server of its own. There is no kubelet, so its pods run as
 * processes, and its Service leads to a {@link Balancer}.
 */
public final class Release implements AutoCloseable {
  private final ApiServer api;
  private final Balancer balancer = new Balancer();
  private final Deque<Replica> replicas = new ArrayDeque<>();
  private final List<Daemon> everStarted = new ArrayList<>();
  private final Path account;
  private Path checkout;

  /** One pod of the Deployment. */
  record Replica(Daemon process, int port, int metricsPort) {
    String metrics() {
      URI page = URI.create("http://127.0.0.1:" + metricsPort + "/metrics");
      return Identity.shared().send(HttpRequest.newBuilder(page)).body();
    }

    boolean is(String state) {
      return metrics().contains("\nkbguard_" + state + " 1.0\n");
    }
  }

  Release() throws IOException {
    this(ApiServer.bare(), Tools.ROOT);
  }

  /** Installs the chart of a checkout that has been built. Closing it ends the API server too. */
  public Release(ApiServer api, Path checkout, String... flags) throws IOException {
    this.api = api;
    this.checkout = checkout;
    api.kubectl("create", "namespace", Chart.NAME).orFail();
    api.kubectl("label", "namespace", Chart.NAME, "pod-security.kubernetes.io/enforce=restricted")
        .orFail();
    upgrade(Stream.concat(Stream.of("--install"), Stream.of(flags)).toArray(String[]::new))
        .orFail();
    leadServiceToBalancer();
    account = api.kubeconfigOfAccount(Chart.NAME, Chart.NAME);
  }

  private void leadServiceToBalancer() {
    String toBalancer = "{\"spec\": {\"type\": \"ExternalName\", \"externalName\": \"127.0.0.1\"}}";
    kubectl("patch", "service", Chart.NAME, "-p", toBalancer).orFail();
  }

  ApiServer api() {
    return api;
  }

  Balancer balancer() {
    return balancer;
  }

  Path account() {
    return account;
  }

  List<Replica> replicas() {
    return List.copyOf(replicas);
  }

  Result kubectl(Object... arguments) {
    return api.kubectl(inItsNamespace(arguments));
  }

  public Result helm(Object... arguments) {
    return api.helm(inItsNamespace(arguments));
  }

  private static Object[] inItsNamespace(Object... arguments) {
    return Stream.concat(Stream.of("-n", Chart.NAME), Stream.of(arguments)).toArray();
  }

  Result upgrade(String... flags) {
    String values = "certificates.caOverlap=4s,ports.webhook=" + balancer.port();
    return helm(
        Stream.concat(
                Stream.of(
                    "upgrade", Chart.NAME, checkout.resolve("charts/kbguard"), "--set", values),
                Stream.of(flags))
            .toArray());
  }

  /** Upgrades to the chart of another checkout, and replaces the replicas as a Deployment would. */
  public void upgradeTo(Path other, String flag) {
    checkout = other;
    upgrade("--reset-then-reuse-values", "--force-conflicts", flag).orFail();
    leadServiceToBalancer();
    for (Replica old : replicas()) {
      add(1);
      remove(old);
    }
  }

  Chart stored() {
    return Chart.of(helm("get", "manifest", Chart.NAME).orFail().out());
  }

  /** Starts replicas at once, and makes each an endpoint when it is ready. */
  public void add(int count) {
    Stream.generate(this::start).limit(count).toList().forEach(this::awaitReady);
  }

  Replica start() {
    return start(UnaryOperator.identity());
  }

  /** Starts a replica with other arguments than the Deployment's. */
  Replica start(UnaryOperator<Stream<String>> edit) {
    int port = Scratch.freePort();
    int metricsPort = Scratch.freePort();
    Daemon process =
        Program.of(Tools.launcherOf(checkout))
            .with(
                edit.apply(
                        stored()
                            .arguments("--port=" + port, "--metrics-port=" + metricsPort)
                            .stream())
                    .toArray())
            .with("--address=127.0.0.1", "--kubeconfig", account)
            .start(Scratch.folder("replica").resolve("log"));
    everStarted.add(process);
    replicas.add(new Replica(process, port, metricsPort));
    return replicas.getLast();
  }

  void awaitReady(Replica replica) {
    replica.process().awaitUntil(() -> replica.is("ready"));
    balancer.endpoints().add(replica.port());
  }

  /** The Service learns of a pod's end only after the pod itself. */
  void remove(Replica replica) {
    replica.process().terminate();
    replica.process().awaitUntil(() -> !replica.is("ready"));
    forget(replica);
    replica.process().close();
  }

  void kill(Replica replica) {
    replica.process().kill();
    forget(replica);
  }

  /** Ends every replica without warning. */
  public void killAll() {
    replicas().forEach(this::kill);
  }

  private void forget(Replica replica) {
    replicas.remove(replica);
    balancer.endpoints().remove(Integer.valueOf(replica.port()));
  }

  public String logs() {
    return everStarted.stream().map(Daemon::log).collect(Collectors.joining());
  }

  /** Returns the bundle of the first mutating webhook, as PEM. */
  String caBundle() {
    String encoded =
        api.client()
            .admissionRegistration()
            .v1()
            .mutatingWebhookConfigurations()
            .withName(Chart.NAME)
            .get()
            .getWebhooks()
            .get(0)
            .getClientConfig()
            .getCaBundle();
    return new String(Base64.getDecoder().decode(encoded), UTF_8);
  }

  /** Runs {@code helm uninstall}, and is the kubelet of its hook. Returns the output of both. */
  public Result uninstall() {
    kubectl("delete", "pod", "kbguard-uninstall-check", "--ignore-not-found").orFail();
    CompletableFuture<Result> helm =
        CompletableFuture.supplyAsync(() -> helm("uninstall", Chart.NAME));
    var pod = api.client().pods().inNamespace(Chart.NAME).withName("kbguard-uninstall-check");
    var spec = await().atMost(Duration.ofMinutes(1)).until(pod::get, Objects::nonNull).getSpec();
    assertThat(spec.getServiceAccountName()).isEqualTo(Chart.NAME);
    Result check =
        Program.of(Tools.launcherOf(checkout))
            .with(spec.getContainers().get(0).getArgs().toArray())
            .env("KUBECONFIG", account)
            .run();
    pod.editStatus(
        stored -> {
          stored.getStatus().setPhase(check.succeeded() ? "Succeeded" : "Failed");
          return stored;
        });
    Result ended = helm.join();
    return new Result(ended.command(), ended.exit(), check.text(), ended.text());
  }

  @Override
  public void close() throws IOException {
    everStarted.forEach(Daemon::kill);
    balancer.close();
    api.close();
  }
}
