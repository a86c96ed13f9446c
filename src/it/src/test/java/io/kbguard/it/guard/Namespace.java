package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;

/** A namespace of one test's own. */
public record Namespace(ApiServer api, String name) {
  public static final String LEASES = "coordination.k8s.io/v1";

  private static final AtomicInteger LAST = new AtomicInteger();

  public static Namespace create(ApiServer api) {
    return create(api, "guarded-" + LAST.incrementAndGet());
  }

  public static Namespace create(ApiServer api, String name) {
    new Call(api, "POST", "/api/v1/namespaces", "metadata: {name: %s}".formatted(name)).run();
    return new Namespace(api, name);
  }

  /** Returns a request for a resource, such as {@code pods/p}, in a group and version. */
  public Call call(String method, String version, String resource, String body) {
    String root = version.equals("v1") ? "/api/" : "/apis/";
    return new Call(api, method, root + version + "/namespaces/" + name + "/" + resource, body);
  }

  /** Returns a patch of an object, or of its status if the text begins with that field. */
  Call patch(String apiVersion, String path, String patch) {
    return call("PATCH", apiVersion, path + (patch.startsWith("status") ? "/status" : ""), patch);
  }

  /**
   * Returns the creation of an object, from all its fields but {@code apiVersion} and {@code kind}.
   */
  public Call create(String version, String kind, String fields) {
    return call(
        "POST",
        version,
        kind.toLowerCase(Locale.ROOT) + "s",
        "apiVersion: %s\nkind: %s\n%s".formatted(version, kind, fields));
  }

  public List<JsonNode> list(String version, String resource) {
    return call("GET", version, resource, "").run().path("items").valueStream().toList();
  }

  /** Returns the messages of the Events with a reason. */
  public List<String> events(String reason) {
    return list("v1", "events").stream()
        .filter(event -> event.path("reason").asString("").equals(reason))
        .map(event -> event.path("message").asString())
        .toList();
  }

  public void awaitEvent(String reason, String... phrases) {
    Call.patiently()
        .untilAsserted(
            () ->
                assertThat(events(reason)).anySatisfy(text -> assertThat(text).contains(phrases)));
  }

  /** Creates a pod whose status says that it runs at an address, and is Ready. */
  public void runPod(String pod, String metadata, String container, String address) {
    runPod(pod, metadata, container, address, "nodeName: " + nodeOf(pod));
  }

  /** The same, with the fields of its spec that say where it runs. */
  public void runPod(
      String pod, String metadata, String container, String address, String placement) {
    create(
            "v1",
            "Pod",
            """
            metadata: {name: %s, %s}
            spec: {%s, terminationGracePeriodSeconds: 0, containers: [%s]}
            """
                .formatted(pod, metadata, placement, container))
        .run();
    setStatus(pod, address, true);
  }

  public void setStatus(String pod, String address, boolean ready) {
    call(
            "PATCH",
            "v1",
            "pods/" + pod + "/status",
            "status: {phase: Running, podIP: %s, podIPs: [{ip: %1$s}], conditions: [{type: Ready, status: '%s'}]}"
                .formatted(address, ready ? "True" : "False"))
        .run();
  }

  public String nodeOf(String pod) {
    return name + "-" + pod;
  }
}
