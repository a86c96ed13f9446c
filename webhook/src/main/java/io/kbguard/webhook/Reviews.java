package io.kbguard.webhook;

import io.kbguard.cluster.Admission;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.Verdict;
import io.kbguard.rules.Printable;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads an AdmissionReview, has it judged, and writes the answer. */
final class Reviews {
  static final int MAX_DEPTH = 500;

  /** As a tree, a body of tiny values takes a hundred times its size. */
  static final int MAX_TOKENS = 500_000;

  private static final Logger LOG = LoggerFactory.getLogger(Reviews.class);
  private static final String API_VERSION = "admission.k8s.io/v1";
  private static final int READINESS_TRIES = 20;
  private static final Duration READINESS_PAUSE = Duration.ofMillis(100);
  private static final Set<String> OPERATIONS = Set.of("CREATE", "UPDATE", "DELETE", "CONNECT");
  private static final Set<String> WRITES = Set.of("CREATE", "UPDATE");
  private static final JsonMapper READER =
      new JsonMapper(
          JsonFactory.builder()
              // The rules then find a field without comparing its name letter by letter.
              .enable(JsonFactory.Feature.INTERN_PROPERTY_NAMES)
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(MAX_DEPTH)
                      .maxTokenCount(MAX_TOKENS)
                      .build())
              .build());

  /** A body that is not an AdmissionReview, or not one that its path is for. */
  static final class RefusedException extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Refusal refusal;

    RefusedException(Refusal refusal) {
      super(refusal.cause());
      this.refusal = refusal;
    }

    Refusal refusal() {
      return refusal;
    }
  }

  /** A verdict, and the AdmissionReview that carries it. */
  @SuppressWarnings("ArrayRecordComponent") // It is only passed on.
  record Answer(Decision decision, byte[] json) {}

  private final String webhook;
  private final Metrics metrics;
  private final Logger decisions;
  private final Admission admission;
  private final Supplier<Optional<String>> whyNotReady;

  Reviews(
      String webhook,
      Admission admission,
      Supplier<Optional<String>> whyNotReady,
      Metrics metrics) {
    this(webhook, admission, whyNotReady, metrics, LoggerFactory.getLogger(Decision.class));
  }

  private Reviews(
      String webhook,
      Admission admission,
      Supplier<Optional<String>> whyNotReady,
      Metrics metrics,
      Logger decisions) {
    metrics.expect(webhook);
    this.webhook = webhook;
    this.metrics = metrics;
    this.decisions = decisions;
    this.admission = admission;
    this.whyNotReady = whyNotReady;
  }

  /** Returns reviews whose decisions reach neither the log nor the served metrics. */
  static Reviews unrecorded(Admission admission) {
    return new Reviews(
        "none",
        admission,
        Optional::empty,
        new Metrics(InstantSource.system()),
        NOPLogger.NOP_LOGGER);
  }

  Answer answer(Request request) {
    return answer(request, response -> judge(request, response));
  }

  /** Answers without judging. A denial asks the client to try again. */
  Answer shed(Request request, Refusal refusal) {
    return answer(
        request,
        response -> {
          Verdict verdict = unchecked(request, refusal.cause(), response);
          return new Verdict(
              verdict.denial(),
              verdict.warnings(),
              List.of(),
              true,
              Map.of("reason", refusal.reason()));
        });
  }

  void record(Decision decision) {
    decision.log(decisions);
    metrics.count(decision);
  }

  void countRefusal(String reason) {
    metrics.countRefusal(webhook, reason);
  }

  private Verdict judge(Request request, ObjectNode response) {
    try {
      return awaitReadiness()
          .map(why -> unchecked(request, why, response))
          .orElseGet(() -> admission.review(request));
    } catch (RuntimeException | VirtualMachineError | LinkageError | AssertionError fault) {
      LOG.error("Internal error on {}", request.describe(), fault);
      return unchecked(
          request,
          "internal error (" + fault.getClass().getSimpleName() + "); see the server's log",
          response);
    }
  }

  private Answer answer(Request request, Function<ObjectNode, Verdict> judge) {
    long start = System.nanoTime();
    ObjectNode review =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", API_VERSION)
            .put("kind", "AdmissionReview");
    ObjectNode response = review.putObject("response").put("uid", request.uid());
    Verdict verdict = judge.apply(response);
    response.put("allowed", verdict.denial().isEmpty());
    boolean retry = verdict.retry();
    verdict
        .denial()
        .ifPresent(
            reason ->
                response
                    .putObject("status")
                    .put("code", retry ? 429 : 403)
                    .put("reason", retry ? "TooManyRequests" : "Forbidden")
                    .put("message", reason));
    verdict.warnings().forEach(warning -> response.withArrayProperty("warnings").add(warning));
    if (!verdict.patch().isEmpty()) {
      response
          .put("patchType", "JSONPatch")
          .put("patch", JsonMapper.shared().writeValueAsBytes(verdict.patch()));
    }
    Decision decision =
        new Decision(
            webhook,
            request,
            verdict,
            !response.has("auditAnnotations"),
            Duration.ofNanos(System.nanoTime() - start));
    return new Answer(decision, JsonMapper.shared().writeValueAsBytes(review));
  }

  /**
   * A cache needs a moment to fill after its CRD has arrived, and the first objects follow fast.
   */
  private Optional<String> awaitReadiness() {
    Optional<String> why = whyNotReady.get();
    for (int tries = 0; why.isPresent() && tries < READINESS_TRIES; tries++) {
      LockSupport.parkNanos(READINESS_PAUSE.toNanos());
      why = whyNotReady.get();
    }
    return why;
  }

  /**
   * A webhook that fails open has its HTTP errors dropped without a word to the user. So a request
   * that could not be judged still gets an answer, and a mark in the audit log.
   */
  private Verdict unchecked(Request request, String why, ObjectNode response) {
    response.putObject("auditAnnotations").put("not-checked", why);
    String text = Printable.line("kbguard could not check this request: " + why);
    return admission.failsClosed(request)
        ? new Verdict(Optional.of(text), List.of())
        : admission.unjudged(request, Printable.line(why));
  }

  static Request parse(byte[] body, Call call) throws RefusedException {
    JsonNode review;
    try {
      review = READER.readTree(body);
    } catch (StreamConstraintsException e) {
      throw malformed(
          "the body is nested too deeply (over %s levels), or has too many tokens (over %s) or too long a name or number"
              .formatted(MAX_DEPTH, MAX_TOKENS));
    } catch (JacksonException e) {
      throw malformed("the body is not valid JSON");
    }
    if (!review.path("apiVersion").asString("").equals(API_VERSION)
        || !review.path("kind").asString("").equals("AdmissionReview")) {
      throw malformed("`apiVersion` must be " + API_VERSION + ", and `kind` AdmissionReview");
    }
    Request request = new Request(review.path("request"));
    if (request.uid().isEmpty()) {
      throw malformed("`request.uid` is missing");
    }
    if (!OPERATIONS.contains(request.operation())) {
      throw malformed("`request.operation` is missing or unknown");
    }
    if (WRITES.contains(request.operation()) && !request.object().path("kind").isString()) {
      throw malformed("`request.object` is missing, or has no kind");
    }
    if (!call.expected().test(request)) {
      throw new RefusedException(Refusal.FORBIDDEN);
    }
    return request;
  }

  private static RefusedException malformed(String problem) {
    return new RefusedException(
        Refusal.unreadable(HttpResponseStatus.BAD_REQUEST, "not an AdmissionReview: " + problem));
  }
}
