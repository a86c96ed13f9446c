package io.kbguard.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real listener whose guard reaches no verdict. No request may be left to failurePolicy. */
@Timeout(120)
class UnjudgedTest implements Admission {
  private static final int THREADS = 4;

  private final Metrics metrics = new Metrics(InstantSource.system());
  private final Semaphore entered = new Semaphore(0);
  private final CompletableFuture<AdmissionResponse> verdict = new CompletableFuture<>();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ReviewScheduler scheduler =
      new ReviewScheduler("guard", THREADS, 0, 2 * ReviewScheduler.MAX_BYTES);
  @RegisterExtension final Listeners listeners = new Listeners();
  private final int port =
      listeners.serve(
          new ReviewHandler(
              new Webhook("guard", this, Optional::empty),
              scheduler,
              ReviewHandler.LastResort.RESPONSE,
              Callers.ANYONE,
              metrics));

  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    entered.release();
    return verdict.join();
  }

  @Override
  public AdmissionResponse unjudged(AdmissionRequest request, String cause) {
    return request.name().equals("member") && !request.object().has("repair")
        ? new AdmissionResponse(Optional.of(cause), List.of(), List.of(), true, Map.of())
        : AdmissionResponse.ALLOWED;
  }

  @AfterEach
  void stop() {
    verdict.complete(AdmissionResponse.ALLOWED);
  }

  private static String eviction(String pod, String fields) {
    return """
    {"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1",
     "request": {"uid": "u-1", "resource": {"resource": "pods"}, "subResource": "eviction",
      "name": "%s", "operation": "CREATE", "object": {%s "kind": "Eviction"}}}\
    """
        .formatted(pod, fields);
  }

  private CompletableFuture<HttpResponse<String>> post(String query, String body) {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/guard" + query))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private JsonNode response(String query, String body) {
    HttpResponse<String> reply = post(query, body).join();
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return JsonMapper.shared().readTree(reply.body()).get("response");
  }

  private void assertOnlyTheMemberIsHeld(String query, String fields, String cause) {
    JsonNode member = response(query, eviction("member", fields));
    assertThat(member.get("uid").asString()).isEqualTo("u-1");
    assertThat(member.at("/status/code").asInt()).isEqualTo(429);
    assertThat(member.at("/status/message").asString()).contains(cause);
    assertThat(response(query, eviction("other", fields)).get("allowed").asBoolean()).isTrue();
  }

  private void hang(int count, String body) {
    for (int each = 0; each < count; each++) {
      post("", body);
      entered.acquireUninterruptibly();
    }
  }

  @Test
  void everyThreadIsTaken() {
    hang(THREADS, eviction("other", ""));
    assertOnlyTheMemberIsHeld("", "", "overloaded");
    assertThat(metrics.scrape())
        .contains("reason=\"overloaded\",verdict=\"unchecked\",webhook=\"guard\"} 2.0");
  }

  @Test
  void bodiesThatWaitForEnginesLeaveRoomToReadARepair() {
    String small = eviction("other", "");
    hang(3, small + " ".repeat(ReviewBody.MAX_BYTES - small.length()));
    assertOnlyTheMemberIsHeld("", "", "overloaded");
    assertThat(response("", eviction("member", "\"repair\": true,")).get("allowed").asBoolean())
        .isTrue();
  }

  @Test
  void thereIsNoRoomEvenToReadTheBody() {
    for (int each = 0; each < 2 * ReviewScheduler.MAX_BYTES / ReviewBody.MAX_BYTES; each++) {
      assertThat(Listeners.occupy(scheduler, ReviewBody.MAX_BYTES)).isPresent();
    }
    assertOnlyTheMemberIsHeld("", "", "overloaded");
  }

  @Test
  void theApiServerWouldGiveUpBeforeTheVerdict() {
    assertOnlyTheMemberIsHeld("?timeout=1s", "", "took too long");
    verdict.complete(AdmissionResponse.ALLOWED);
    assertThat(response("", eviction("member", "")).get("allowed").asBoolean()).isTrue();
    assertThat(metrics.scrape())
        .contains("reason=\"timeout\",verdict=\"unchecked\",webhook=\"guard\"} 2.0")
        .contains("verdict=\"allowed\",webhook=\"guard\"} 1.0");
  }

  @Test
  void theGuardFails() {
    verdict.completeExceptionally(new IllegalStateException("a bug"));
    assertOnlyTheMemberIsHeld("", "", "internal error");
  }

  @Test
  void theObjectIsTooLarge() {
    String padding = "\"a\": \"" + "a".repeat(ReviewBody.MAX_BYTES) + "\",";
    assertOnlyTheMemberIsHeld("", padding, "larger than 8 MiB");
  }

  @Test
  void theObjectIsNestedTooDeeply() {
    String nested =
        "\"a\": "
            + "[".repeat(AdmissionReviews.MAX_DEPTH)
            + "]".repeat(AdmissionReviews.MAX_DEPTH)
            + ",";
    assertOnlyTheMemberIsHeld("", nested, "nested too deeply");
  }

  @Test
  void aBodyThatNamesNoRequestIsStillAnError() {
    assertThat(post("", "{\"request\": ").join().statusCode()).isEqualTo(400);
  }
}
