package io.kbguard.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.test.web.reactive.server.WebTestClient;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class RoutesTest {
  private static final String REVIEW =
      """
      {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
       "request": {"uid": "u-1", "operation": "CREATE", "object": {"kind": "Thing"}}}\
      """;
  private static final Admission ALLOWING = request -> AdmissionResponse.ALLOWED;

  @RegisterExtension final Listeners listeners = new Listeners();

  private WebTestClient client(Admission admission, Supplier<Optional<String>> whyNotReady) {
    ReviewHandler handler =
        Listeners.handler(
            new Webhook("validate", admission, whyNotReady),
            1,
            1,
            new Metrics(InstantSource.system()));
    return WebTestClient.bindToServer()
        .baseUrl(
            "http://127.0.0.1:"
                + listeners.serve(Routes.of(List.of(handler), whyNotReady, () -> false)))
        .responseTimeout(Duration.ofMinutes(1))
        .build();
  }

  private static WebTestClient.ResponseSpec post(WebTestClient client, String body) {
    return client.post().uri("/validate").bodyValue(body).exchange();
  }

  private static String text(WebTestClient.ResponseSpec response, int status) {
    return response
        .expectStatus()
        .isEqualTo(status)
        .expectBody(String.class)
        .returnResult()
        .getResponseBody();
  }

  private JsonNode answer(Admission admission, Supplier<Optional<String>> whyNotReady) {
    return JsonMapper.shared()
        .readTree(text(post(client(admission, whyNotReady), REVIEW), 200))
        .get("response");
  }

  @Test
  void denialCarriesTheUidTheReasonAndTheWarnings() {
    JsonNode response =
        answer(
            request -> new AdmissionResponse(Optional.of("no \"way\""), List.of("mind")),
            Optional::empty);
    assertThat(response)
        .isEqualTo(
            JsonMapper.shared()
                .readTree(
                    """
                    {"uid": "u-1", "allowed": false, "warnings": ["mind"],
                     "status": {"code": 403, "reason": "Forbidden", "message": "no \\"way\\""}}\
                    """));
  }

  @Test
  void patchIsSentAsJsonInBase64() {
    JsonNode operation = JsonMapper.shared().readTree("{\"op\":\"remove\",\"path\":\"/a\"}");
    JsonNode response =
        answer(
            request -> new AdmissionResponse(Optional.empty(), List.of(), List.of(operation)),
            Optional::empty);
    assertThat(response.get("patchType").asString()).isEqualTo("JSONPatch");
    assertThat(Base64.getDecoder().decode(response.get("patch").asString()))
        .asString(UTF_8)
        .isEqualTo("[" + operation + "]");
  }

  static Stream<Admission> faultyAdmissions() {
    return Stream.of(
        request -> {
          throw new IllegalStateException("hunter2");
        },
        request -> {
          throw new StackOverflowError();
        },
        request -> {
          throw new OutOfMemoryError();
        },
        request -> {
          throw new UnsatisfiedLinkError();
        });
  }

  @ParameterizedTest
  @MethodSource("faultyAdmissions")
  void internalFaultIsNeverACleanPass(Admission admission) {
    JsonNode response = answer(admission, Optional::empty);
    assertThat(response.get("allowed").asBoolean()).isTrue();
    assertThat(response.at("/warnings/0").asString()).contains("could not check", "internal error");
    assertThat(response.at("/auditAnnotations/not-checked").asString()).contains("internal error");
    assertThat(response.toString()).doesNotContain("hunter2");
  }

  @Test
  void reviewThatWasInterruptedIsNoInternalFault() {
    Admission interrupted =
        request -> {
          throw new IllegalStateException(new InterruptedException());
        };
    assertThat(answer(interrupted, Optional::empty).at("/warnings/0").asString())
        .contains("could not check", "took too long")
        .doesNotContain("internal error");
  }

  @Test
  void internalFaultDeniesARequestThatFailsClosed() {
    Admission closed =
        new Admission() {
          @Override
          public AdmissionResponse review(AdmissionRequest request) {
            throw new IllegalStateException();
          }

          @Override
          public boolean failsClosed(AdmissionRequest request) {
            return true;
          }
        };
    JsonNode response = answer(closed, Optional::empty);
    assertThat(response.get("allowed").asBoolean()).isFalse();
    assertThat(response.at("/status/message").asString()).contains("could not check");
  }

  @Test
  void serverThatStaysUnreadyIsAliveAndSaysWhyItDoesNotJudge() {
    Supplier<Optional<String>> why = () -> Optional.of("still reading things");
    WebTestClient client = client(ALLOWING, why);
    assertThat(text(client.get().uri("/livez").exchange(), 200)).contains("ok");
    assertThat(text(client.get().uri("/readyz").exchange(), 503)).contains("still reading things");
    assertThat(answer(ALLOWING, why).at("/warnings/0").asString())
        .isEqualTo("kbguard could not check this request: still reading things");
  }

  @Test
  void otherMethodGets405AndOtherPath404() {
    WebTestClient client = client(ALLOWING, Optional::empty);
    assertThat(text(client.get().uri("/validate").exchange(), 405)).contains("POST");
    client.post().uri("/validate/more").bodyValue(REVIEW).exchange().expectStatus().isNotFound();
  }

  @Test
  void requestThatArrivesJustBeforeReadinessIsJudged() {
    AtomicInteger asked = new AtomicInteger();
    JsonNode response =
        answer(
            request -> new AdmissionResponse(Optional.of("judged"), List.of()),
            () -> Optional.of("filling").filter(why -> asked.incrementAndGet() < 3));
    assertThat(response.at("/status/message").asString()).isEqualTo("judged");
  }

  @Test
  void judgingAndReadinessRunOnThreadsThatMayBlock() {
    List<String> threads = new CopyOnWriteArrayList<>();
    Supplier<Optional<String>> ready =
        () -> {
          threads.add(
              Schedulers.isInNonBlockingThread() ? "loop" : Thread.currentThread().getName());
          return Optional.empty();
        };
    WebTestClient client = client(request -> new AdmissionResponse(ready.get(), List.of()), ready);
    text(post(client, REVIEW), 200);
    text(client.get().uri("/readyz").exchange(), 200);
    assertThat(threads).hasSize(3).startsWith("validate-1", "validate-1").doesNotContain("loop");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "Thing"}}}        | "Thing"           | not valid JSON
          "Thing"}}}        | "Thing"}}} {}     | not valid JSON
          k8s.io/v1         | k8s.io/v1beta1    | `apiVersion` must be
          "AdmissionReview" | {}                | `kind` AdmissionReview
          "request"         | "response"        | `request.uid`
          "u-1"             | []                | `request.uid`
          "CREATE"          | "PATCH"           | `request.operation`
          {"kind": "Thing"} | null              | `request.object`
          {"kind": "Thing"} | [1]               | `request.object`
          """)
  void malformedReviewGets400WithItsCause(String from, String to, String cause) {
    assertThat(text(post(client(ALLOWING, Optional::empty), REVIEW.replace(from, to)), 400))
        .contains(cause);
  }

  @Test
  void emptyOrBottomlessBodyGets400() {
    WebTestClient client = client(ALLOWING, Optional::empty);
    assertThat(text(post(client, ""), 400)).contains("not an AdmissionReview");
    assertThat(text(post(client, "[".repeat(100_000)), 400)).contains("nested too deeply");
  }

  private static String withField(String value) {
    return REVIEW.replace("\"Thing\"", "\"Thing\", \"field\": " + value);
  }

  @Test
  void reviewPassesAtTheNestingLimitAndGets400OneLevelDeeper() {
    WebTestClient client = client(ALLOWING, Optional::empty);
    int room = AdmissionReviews.MAX_DEPTH - 3;
    String deepest = "[".repeat(room) + "]".repeat(room);
    text(post(client, withField(deepest)), 200);
    assertThat(text(post(client, withField("[" + deepest + "]")), 400)).contains("over 500 levels");
  }

  @Test
  void smallBodyOfTooManyValuesGets400() {
    WebTestClient client = client(ALLOWING, Optional::empty);
    text(post(client, withField("[" + "0,".repeat(AdmissionReviews.MAX_TOKENS - 100) + "0]")), 200);
    assertThat(
            text(
                post(client, withField("[" + "0,".repeat(AdmissionReviews.MAX_TOKENS) + "0]")),
                400))
        .contains("too many tokens (over 500000)");
  }

  @Test
  void reviewPassesAtTheSizeLimitAndGets413OneByteOver() {
    WebTestClient client = client(ALLOWING, Optional::empty);
    String full = REVIEW + " ".repeat(ReviewBody.MAX_BYTES - REVIEW.length());
    assertThat(text(post(client, full), 200)).contains("\"allowed\":true");
    assertThat(text(post(client, full + " "), 413)).contains("larger than 8 MiB");
  }
}
