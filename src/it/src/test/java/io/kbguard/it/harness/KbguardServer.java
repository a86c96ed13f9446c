package io.kbguard.it.harness;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** {@code kbguard serve} from the built folder, on 127.0.0.1, beside an {@link ApiServer}. */
public final class KbguardServer implements AutoCloseable {
  /** The rules of the validating webhook. */
  public static final String VALIDATED =
      """
      [{apiGroups: [apps.kubeblocks.io], apiVersions: [v1], operations: [CREATE, UPDATE],
        resources: [componentdefinitions, componentversions]}]\
      """;

  /** The rules of the mutating webhook. */
  public static final String MUTATED =
      """
      [{apiGroups: [apps.kubeblocks.io, workloads.kubeblocks.io], apiVersions: [v1],
        operations: [CREATE, UPDATE],
        resources: [componentdefinitions, componentversions, instancesets]},
       {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]\
      """;

  private final ApiServer api;
  private final Path kubeconfig;
  private final Identity identity = Identity.shared();
  private final int port = Scratch.freePort();
  private final Path log = Scratch.folder("kbguard").resolve("log");
  private final Map<String, Webhook> webhooks = new HashMap<>();
  private Daemon daemon;

  private KbguardServer(ApiServer api, Path kubeconfig) {
    this.api = api;
    this.kubeconfig = kubeconfig;
  }

  /** Starts a server as the administrator, and waits until it is ready. It has no webhook yet. */
  public static KbguardServer start(ApiServer api, String... arguments) {
    return startAs(api, api.kubeconfig(), arguments);
  }

  public static KbguardServer startAs(ApiServer api, Path kubeconfig, String... arguments) {
    KbguardServer server = new KbguardServer(api, kubeconfig);
    server.restart(arguments);
    return server;
  }

  /**
   * Starts the server again on the same port, with these arguments in place of the earlier ones.
   */
  public void restart(String... arguments) {
    stop();
    daemon =
        Program.of(Tools.KBGUARD, "serve", "--address", "127.0.0.1", "--port", port)
            .with("--tls-cert", identity.certificate(), "--tls-key", identity.key())
            .with("--kubeconfig", kubeconfig)
            .with((Object[]) arguments)
            .start(log);
    daemon.awaitUntil(() -> get("/readyz").statusCode() == 200);
  }

  /** Ends the process, and leaves its webhooks registered. */
  public void stop() {
    if (daemon != null) {
      daemon.close();
      daemon = null;
    }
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
    return register("Validating", "/validate", VALIDATED, "Fail");
  }

  /** Registers {@code /mutate}, with {@code Fail} or {@code Ignore} for when the server is down. */
  public KbguardServer mutating(String failurePolicy) {
    return register("Mutating", "/mutate", MUTATED, failurePolicy);
  }

  /** Registers a path, in place of its earlier registration, and waits until that is in effect. */
  public KbguardServer register(String type, String path, String rules, String failurePolicy) {
    Optional.ofNullable(webhooks.remove(path)).ifPresent(Webhook::remove);
    webhooks.put(path, Webhook.register(api, type, url(path), rules, failurePolicy));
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
