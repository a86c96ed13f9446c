package io.kbguard.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real listener, whose guards hang until the test lets them go. */
@Timeout(120)
class OverloadTest {
  private static final int GUARD_THREADS = 3;

  private final Metrics metrics = new Metrics(InstantSource.system());
  private final Semaphore entered = new Semaphore(0);
  private final CompletableFuture<AdmissionResponse> thaw = new CompletableFuture<>();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Admission frozen =
      new Admission() {
        @Override
        public AdmissionResponse review(AdmissionRequest request) {
          entered.release();
          return thaw.join();
        }

        @Override
        public boolean failsClosed(AdmissionRequest request) {
          return request.name().equals("closed");
        }
      };
  @RegisterExtension final Listeners listeners = new Listeners();
  private final int port =
      listeners.serve(
          handler("guard", frozen, GUARD_THREADS, 0),
          handler("mutate", frozen, 8, 8),
          handler("validate", request -> AdmissionResponse.ALLOWED, 1, 1));

  private ReviewHandler handler(String name, Admission admission, int threads, int waiting) {
    return Listeners.handler(
        new Webhook(name, admission, Optional::empty), threads, waiting, metrics);
  }

  @AfterEach
  void stop() {
    thaw.complete(AdmissionResponse.ALLOWED);
  }

  private static String review(String name) {
    return """
    {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
     "request": {"uid": "u-1", "name": "%s", "operation": "DELETE"}}\
    """
        .formatted(name);
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private CompletableFuture<HttpResponse<String>> post(String path, String body) {
    return send(to(path).POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private static JsonNode response(CompletableFuture<HttpResponse<String>> call) {
    return JsonMapper.shared().readTree(call.join().body()).get("response");
  }

  private List<CompletableFuture<HttpResponse<String>>> hang(String path, int count, String body) {
    var calls = Stream.generate(() -> post(path, body)).limit(count).toList();
    entered.acquireUninterruptibly(count);
    return calls;
  }

  private static void assertJudged(CompletableFuture<HttpResponse<String>> call) {
    assertThat(response(call)).hasToString("{\"uid\":\"u-1\",\"allowed\":true}");
  }

  @Test
  void guardsThatAllHangHoldUpNeitherAnotherPathNorTheProbes() {
    var hanging = hang("/guard", GUARD_THREADS, review("open"));
    assertJudged(post("/validate", review("open")));
    assertThat(send(to("/livez")).join().statusCode()).isEqualTo(200);
    assertThat(send(to("/readyz")).join().statusCode()).isEqualTo(200);
    assertThat(hanging).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void requestPastCapacityPassesWithAWarningAndThoseAfterTheRushAreJudged() {
    var hanging = hang("/guard", GUARD_THREADS, review("open"));
    JsonNode shed = response(post("/guard", review("open")));
    assertThat(shed.get("allowed").asBoolean()).isTrue();
    assertThat(shed.at("/warnings/0").asString())
        .isEqualTo("kbguard could not check this request: the server is overloaded");
    assertThat(shed.at("/auditAnnotations/not-checked").asString()).contains("overloaded");
    assertThat(metrics.scrape())
        .contains("reason=\"overloaded\",verdict=\"unchecked\",webhook=\"guard\"} 1.0");

    thaw.complete(AdmissionResponse.ALLOWED);
    hanging.forEach(OverloadTest::assertJudged);
    // A thread is free a moment after its answer has left.
    assertThat(Stream.generate(() -> response(post("/guard", review("open")))).limit(50))
        .anyMatch(response -> !response.has("warnings"));
  }

  @Test
  void requestPastCapacityThatFailsClosedIsToldToTryAgain() {
    hang("/guard", GUARD_THREADS, review("open"));
    JsonNode shed = response(post("/guard", review("closed")));
    assertThat(shed.get("allowed").asBoolean()).isFalse();
    assertThat(shed.at("/status/code").asInt()).isEqualTo(429);
    assertThat(shed.at("/status/message").asString()).contains("overloaded");
  }

  @Test
  void bodiesThatFillAPathsMemoryTurnTheNextAwayUntilTheyAreAnswered() {
    String small = review("open");
    String largest = small + " ".repeat(ReviewBody.MAX_BYTES - small.length());
    var hanging = hang("/mutate", ReviewScheduler.MAX_BYTES / ReviewBody.MAX_BYTES, largest);
    HttpResponse<String> refused = post("/mutate", small).join();
    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(refused.body()).contains("overloaded");
    assertJudged(post("/validate", small));

    thaw.complete(AdmissionResponse.ALLOWED);
    hanging.forEach(OverloadTest::assertJudged);
    assertJudged(post("/mutate", largest));
  }

  @Test
  void reviewWithSoManyValuesThatItFillsAPathIsJudgedAlone() {
    String crowded =
        review("open")
            .replace(
                "\"uid\"", "\"list\": [" + "0,".repeat(ReviewScheduler.MAX_VALUES) + "0], \"uid\"");
    var hanging = hang("/mutate", 1, crowded);
    assertThat(response(post("/mutate", crowded)).at("/warnings/0").asString())
        .contains("overloaded");
    assertJudged(post("/validate", crowded));

    thaw.complete(AdmissionResponse.ALLOWED);
    hanging.forEach(OverloadTest::assertJudged);
    assertJudged(post("/mutate", crowded));
  }

  @Test
  void reviewWhoseCallerHasHungUpIsNotBegun() {
    ReviewScheduler scheduler = new ReviewScheduler("left", 1, 2, 0);
    AtomicInteger begun = new AtomicInteger();
    scheduler.review(scheduler.newBody(), thaw::join).subscribe();
    scheduler.review(scheduler.newBody(), begun::incrementAndGet).subscribe().dispose();
    CompletableFuture<String> next = scheduler.review(scheduler.newBody(), () -> "done").toFuture();
    thaw.complete(AdmissionResponse.ALLOWED);

    assertThat(next.join()).isEqualTo("done");
    assertThat(begun).hasValue(0);
  }

  @Test
  void bodyOfUnknownLengthIsCutOffAtTheLimit() {
    byte[] body = new byte[ReviewBody.MAX_BYTES + 1];
    var chunks = HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body));
    assertThat(send(to("/validate").POST(chunks)).join().statusCode()).isEqualTo(413);
    assertThat(metrics.scrape()).contains("reason=\"too-large\",verdict=\"unchecked\"");
  }
}
