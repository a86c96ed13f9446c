package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Identity;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One request to the API server, which is a dry run unless it is made {@link #real}. It is sent by
 * plain HTTP, since a client would hide the warnings and retry a 429.
 *
 * @param body YAML; a list is a JSON patch
 * @param user empty for the administrator
 */
public record Call(
    ApiServer api, String method, String path, String body, String user, boolean dry) {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("kbguard.patience", 180));
  public static final String MANAGER = "system:serviceaccount:kb-system:kubeblocks";
  public static final String STATEFUL_SET_CONTROLLER =
      "system:serviceaccount:kube-system:statefulset-controller";

  /** What the API server answered. */
  public record Reply(int status, JsonNode json, String warnings) {
    public boolean allowed() {
      return status / 100 == 2;
    }

    public String message() {
      return json.path("message").asString("");
    }

    @Override
    public String toString() {
      return status + " " + message() + " " + warnings;
    }
  }

  public Call(ApiServer api, String method, String path, String body) {
    this(api, method, path, body, "", true);
  }

  public static ConditionFactory patiently() {
    return await().atMost(PATIENCE).pollInSameThread().pollDelay(Duration.ZERO);
  }

  public Call as(String other) {
    return new Call(api, method, path, body, other, dry);
  }

  public Call real() {
    return new Call(api, method, path, body, user, false);
  }

  public Reply send() {
    Object tree = new Yaml().load(body);
    String patchType = tree instanceof List ? "json-patch+" : "merge-patch+";
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(api.url() + path + (dry ? "?dryRun=All" : "")))
            .header(
                "Authorization", "Bearer " + api.client().getConfiguration().getAutoOAuthToken())
            .header(
                "Content-Type", "application/" + (method.equals("PATCH") ? patchType : "") + "json")
            .method(
                method,
                HttpRequest.BodyPublishers.ofString(
                    tree == null ? "" : JsonMapper.shared().writeValueAsString(tree)));
    if (!user.isEmpty()) {
      request.header("Impersonate-User", user);
    }
    HttpResponse<String> response = Identity.shared().send(request);
    return new Reply(
        response.statusCode(),
        JsonMapper.shared().readTree(response.body()),
        String.join("\n", response.headers().allValues("Warning")));
  }

  /** Carries out a step of a test's set-up, which no guard looks at. */
  public JsonNode run() {
    Reply reply = real().send();
    assertThat(reply.allowed()).as("%s %s: %s", method, path, reply).isTrue();
    return reply.json();
  }

  /**
   * Waits until the request passes, with these phrases in its warnings, or else with no warning. On
   * a busy machine a healthy member may miss a deadline.
   */
  public Reply isAllowed(String... warning) {
    AtomicReference<Reply> last = new AtomicReference<>();
    patiently()
        .untilAsserted(
            () -> {
              last.set(send());
              assertThat(last.get().allowed()).as("%s: %s", body, last.get()).isTrue();
              if (warning.length == 0) {
                assertThat(last.get().warnings()).as(body).isEmpty();
              } else {
                assertThat(last.get().warnings()).as(body).contains(warning);
              }
            });
    return last.get();
  }

  /** Waits until the request passes on the engine's own word, with whatever warnings. */
  public Reply passes() {
    return patiently()
        .until(
            this::send, reply -> reply.allowed() && !reply.warnings().contains("readiness alone"));
  }

  /** Waits for a denial with this reason and these phrases. If it passes once, the test fails. */
  public Reply isDenied(String reason, String... phrases) {
    AtomicReference<Reply> last = new AtomicReference<>();
    patiently()
        .untilAsserted(
            () -> {
              last.set(send());
              // A first probe that misses its deadline leaves only the pods to go by.
              if (last.get().allowed() && !last.get().warnings().contains("never reached")) {
                throw new IllegalStateException(
                    method + " " + path + " " + body + " passed: " + last.get());
              }
              assertThat(last.get().message()).as(body).endsWith("[" + reason + "]");
              Stream.of(phrases).forEach(assertThat(last.get().message()).as(body)::contains);
            });
    return last.get();
  }

  /** Sends all at once, since each waits for a frozen member until the deadline. */
  public static void areDenied(List<Call> calls, String reason, String... phrases) {
    together(calls, call -> call.isDenied(reason, phrases));
  }

  public static List<Reply> together(List<Call> calls, Function<Call, Reply> sending) {
    List<CompletableFuture<Reply>> replies =
        calls.stream()
            .map(
                call ->
                    CompletableFuture.supplyAsync(
                        () -> sending.apply(call), task -> new Thread(task).start()))
            .toList();
    return replies.stream().map(CompletableFuture::join).toList();
  }
}
