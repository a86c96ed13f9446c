package io.kbguard.it.harness;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * {@code kbguard serve} from the built folder, on 127.0.0.1, beside an {@link ApiServer}. Its
 * arguments, its account and its webhooks are those of the chart, but it takes reviews at the plain
 * paths, so that a test can post its own.
 */
public final class KbguardServer implements AutoCloseable {
  private static final Map<ApiServer, Path> ACCOUNTS = new HashMap<>();

  private final ApiServer api;
  private final Optional<Path> otherAccount;
  private final Path launcher;
  private final Optional<String> heap;
  private final Identity identity = Identity.shared();
  private final int port = Scratch.freePort();
  private final int metricsPort = Scratch.freePort();
  private final Path log = Scratch.folder("kbguard").resolve("log");
  private final Map<String, Webhook> webhooks = new HashMap<>();
  private Chart chart;
  private Daemon daemon;

  private KbguardServer(
      ApiServer api,
      Optional<Path> otherAccount,
      Optional<String> heap,
      Path launcher,
      String... arguments) {
    this.launcher = launcher;
    this.heap = heap;
    this.api = api;
    this.otherAccount = otherAccount;
    restart(arguments);
  }

  /**
   * Starts a server, and waits until it is ready. It has no webhook yet. An argument replaces the
   * chart's of the same name. {@code --inject=} and {@code --manager=} also shape the webhooks.
   */
  public static KbguardServer start(ApiServer api, String... arguments) {
    return new KbguardServer(api, Optional.empty(), Optional.empty(), Tools.KBGUARD, arguments);
  }

  /** The same, with the launcher of another distribution. */
  public static KbguardServer startFrom(ApiServer api, Path launcher, String... arguments) {
    return new KbguardServer(api, Optional.empty(), Optional.empty(), launcher, arguments);
  }

  /** Starts a server as another user, and without the chart's arguments. */
  public static KbguardServer startAs(ApiServer api, Path kubeconfig, String... arguments) {
    return new KbguardServer(
        api, Optional.of(kubeconfig), Optional.empty(), Tools.KBGUARD, arguments);
  }

  /** The same, with a limit such as {@code 256m} on its heap. */
  public static KbguardServer startCapped(ApiServer api, Path kubeconfig, String heap) {
    return new KbguardServer(api, Optional.of(kubeconfig), Optional.of(heap), Tools.KBGUARD);
  }

  /**
   * Starts the server again on the same port, with these arguments in place of the earlier ones.
   */
  public void restart(String... arguments) {
    stop();
    chart = render(arguments);
    List<String> words =
        otherAccount.isPresent()
            ? Stream.concat(Stream.of("serve", "--port=" + port), Stream.of(arguments)).toList()
            : chart.arguments(arguments).stream()
                .filter(word -> !word.equals("--registered-paths"))
                .toList();
    Program command = Program.of(launcher);
    daemon =
        heap.map(size -> command.env("KBGUARD_JAVA_OPTS", "-Xmx" + size))
            .orElse(command)
            .with(words.toArray())
            .with("--address", "127.0.0.1")
            .with("--tls-cert", identity.certificate(), "--tls-key", identity.key())
            .with("--kubeconfig", otherAccount.orElseGet(() -> account(api, chart)))
            .start(log);
    daemon.awaitUntil(() -> get("/readyz").statusCode() == 200);
  }

  private Chart render(String... arguments) {
    ObjectNode values = JsonNodeFactory.instance.objectNode().put("shutdownDelaySeconds", 0);
    values.putArray("addonNamespaces").add("default");
    values.putObject("ports").put("webhook", port).put("metrics", metricsPort);
    values
        .putObject("certificates")
        .put("source", "secret")
        .put("secretName", "it")
        .put("caBundle", Scratch.read(identity.certificate()));
    for (String argument : arguments) {
      String value = argument.substring(argument.indexOf('=') + 1);
      if (argument.startsWith("--inject=")) {
        values.withArray("/injection/patterns").add(value);
      } else if (argument.startsWith("--manager=")) {
        values.putObject("kubeblocks").put("manager", value);
      }
    }
    return Chart.render(values.toString());
  }

  private static synchronized Path account(ApiServer api, Chart chart) {
    return ACCOUNTS.computeIfAbsent(
        api,
        key -> {
          api.kubectl("create", "namespace", Chart.NAME).orFail();
          api.apply(chart.manifests("ServiceAccount|(.*Role|.*AdmissionPolicy)(Binding)?"))
              .orFail();
          return api.kubeconfigOfAccount(Chart.NAME, Chart.NAME);
        });
  }

  /** Ends the process, and leaves its webhooks registered. */
  public void stop() {
    if (daemon != null) {
      daemon.close();
      daemon = null;
    }
  }

  public long pid() {
    return daemon.pid();
  }

  /** Returns the output of all runs so far. */
  public String log() {
    return Scratch.read(log);
  }

  public URI url(String path) {
    return URI.create("https://127.0.0.1:" + port + path);
  }

  public HttpResponse<String> get(String path) {
    return identity.send(HttpRequest.newBuilder(url(path)));
  }

  /** Returns the page that Prometheus would scrape. */
  public String metrics() {
    URI page = URI.create("http://127.0.0.1:" + metricsPort + "/metrics");
    return identity.send(HttpRequest.newBuilder(page)).body();
  }

  public HttpResponse<String> post(String path, String body) {
    return identity.send(
        HttpRequest.newBuilder(url(path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  /**
   * Registers {@code /validate}. It fails closed, so that a broken call cannot pass for consent.
   */
  public KbguardServer validating() {
    return register("Validating", "/validate", "Fail");
  }

  /** Registers {@code /mutate}, with {@code Fail} or {@code Ignore} for when the server is down. */
  public KbguardServer mutating(String failurePolicy) {
    return register("Mutating", "/mutate", failurePolicy);
  }

  /** Registers {@code /guard}. It fails closed, so that a broken call cannot pass for consent. */
  public KbguardServer guarding() {
    return guarding("Fail");
  }

  public KbguardServer guarding(String failurePolicy) {
    return register("Validating", "/guard", failurePolicy);
  }

  /** Registers a path, in place of its earlier registration, and waits until that is in effect. */
  private KbguardServer register(String type, String path, String failurePolicy) {
    Optional.ofNullable(webhooks.remove(path)).ifPresent(Webhook::remove);
    webhooks.put(path, Webhook.register(api, type, url(path), chart.webhooks(path), failurePolicy));
    return this;
  }

  /** Removes all webhooks of this server, and waits until they are no longer called. */
  public void unregister() {
    webhooks.values().forEach(Webhook::remove);
    webhooks.clear();
  }

  @Override
  public void close() {
    try {
      unregister();
    } finally {
      stop();
    }
  }
}
