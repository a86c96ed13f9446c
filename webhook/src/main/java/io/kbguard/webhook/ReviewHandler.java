package io.kbguard.webhook;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.BodyExtractors;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

/**
 * Takes the reviews of one webhook: it checks the caller, reads the body, and has the request
 * judged before the API server gives up.
 */
final class ReviewHandler implements HandlerFunction<ServerResponse> {
  /** What a caller gets whose review cannot be read whole, or not even be shed. */
  enum LastResort {
    /** An HTTP error, so that the API server follows the webhook's {@code failurePolicy}. */
    HTTP_ERROR,
    /** A response made from the review's first fields, so that nothing passes by default. */
    RESPONSE
  }

  private record Reviewed(AdmissionRequest request, AdmissionResponse response) {}

  private static final Logger LOG = LoggerFactory.getLogger(ReviewHandler.class);
  private static final Pattern TIMEOUT = Pattern.compile("([1-9][0-9]?)s");
  private static final int LONGEST_TIMEOUT_SECONDS = 30;
  private static final Duration READ_TIME = Duration.ofSeconds(10);
  // After a late verdict, only a fifth of the guard's 15 s is left.
  private static final Duration SHEDDING_TIME = Duration.ofSeconds(2);
  private static final int CALLER_TRIES = 20;
  private static final Duration CALLER_PAUSE = Duration.ofMillis(100);

  private final Webhook webhook;
  private final ReviewScheduler scheduler;
  private final LastResort lastResort;
  private final Callers callers;
  private final Metrics metrics;

  ReviewHandler(
      Webhook webhook,
      ReviewScheduler scheduler,
      LastResort lastResort,
      Callers callers,
      Metrics metrics) {
    this.webhook = webhook;
    this.scheduler = scheduler;
    this.lastResort = lastResort;
    this.callers = callers;
    this.metrics = metrics;
    metrics.expect(webhook.name());
  }

  String path() {
    return "/" + webhook.name();
  }

  @Override
  public Mono<ServerResponse> handle(ServerRequest http) {
    long arrival = System.nanoTime();
    long deadline = arrival + timeAllowed(http).toNanos();
    return checkCaller(http.path())
        .flatMap(
            expected ->
                Mono.using(
                    scheduler::newBody,
                    body ->
                        read(http, body, deadline)
                            .then(Mono.defer(() -> review(body, expected, deadline)))
                            .onErrorResume(
                                failure -> answerFromHead(body, expected, explain(failure)))))
        .flatMap(reviewed -> respond(reviewed, Duration.ofNanos(System.nanoTime() - arrival)))
        .onErrorResume(failure -> refuse(explain(failure)));
  }

  /**
   * The API server states how long it waits. It began to count before it had dialled, so a fifth of
   * that time is left unused.
   */
  private static Duration timeAllowed(ServerRequest http) {
    Matcher stated = TIMEOUT.matcher(http.queryParam("timeout").orElse(""));
    long seconds = stated.matches() ? Long.parseLong(stated.group(1)) : LONGEST_TIMEOUT_SECONDS;
    return Duration.ofSeconds(seconds).multipliedBy(4).dividedBy(5);
  }

  private static Duration until(long deadline) {
    return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
  }

  /**
   * Turns a stranger away before the body takes any room. An unknown path first waits a moment,
   * since the API server may have heard of a new one before this replica has.
   */
  private Mono<Predicate<AdmissionRequest>> checkCaller(String path) {
    return Mono.defer(() -> Mono.justOrEmpty(callers.expectedAt(path)))
        .repeatWhenEmpty(tries -> tries.take(CALLER_TRIES).delayElements(CALLER_PAUSE))
        .switchIfEmpty(Mono.error(NotReviewedException::forbidden));
  }

  private static Mono<Void> read(ServerRequest http, ReviewBody body, long deadline) {
    Duration left = until(deadline);
    return http.body(BodyExtractors.toDataBuffers())
        .onErrorMap(
            broken ->
                NotReviewedException.unreadable(
                    HttpStatus.BAD_REQUEST, "the body is not valid HTTP"))
        .doOnNext(body::append)
        .then()
        .timeout(
            left.compareTo(READ_TIME) < 0 ? left : READ_TIME,
            Mono.error(
                () ->
                    NotReviewedException.unreadable(
                        HttpStatus.REQUEST_TIMEOUT,
                        "the review did not arrive within " + READ_TIME.toSeconds() + " s")));
  }

  private Mono<Reviewed> review(
      ReviewBody body, Predicate<AdmissionRequest> expected, long deadline) {
    return scheduler
        .review(
            body,
            () -> {
              AdmissionRequest request = parse(body, expected);
              return new Reviewed(request, webhook.review(request));
            })
        .timeout(until(deadline), Mono.error(NotReviewedException::late))
        .onErrorResume(
            NotReviewedException.class,
            cause ->
                cause.status() == HttpStatus.SERVICE_UNAVAILABLE
                    ? shed(body, expected, cause)
                    : Mono.error(cause));
  }

  /** Even the answer "too busy" depends on the whole request, since a repair must pass. */
  private Mono<Reviewed> shed(
      ReviewBody body, Predicate<AdmissionRequest> expected, NotReviewedException cause) {
    Mono<Reviewed> shed =
        scheduler.shed(
            () -> {
              AdmissionRequest request = parse(body, expected);
              return new Reviewed(request, webhook.shed(request, cause));
            });
    return lastResort == LastResort.RESPONSE
        ? shed.timeout(SHEDDING_TIME, Mono.error(cause))
        : shed;
  }

  private static AdmissionRequest parse(ReviewBody body, Predicate<AdmissionRequest> expected) {
    return Optional.of(AdmissionReviews.read(body.open()))
        .filter(expected)
        .orElseThrow(NotReviewedException::forbidden);
  }

  private Mono<Reviewed> answerFromHead(
      ReviewBody body, Predicate<AdmissionRequest> expected, NotReviewedException cause) {
    Optional<AdmissionRequest> head =
        lastResort == LastResort.RESPONSE
            ? AdmissionReviews.readHead(body.open())
            : Optional.empty();
    return Mono.justOrEmpty(head.filter(expected))
        .map(request -> new Reviewed(request, webhook.shed(request, cause)))
        .switchIfEmpty(Mono.error(cause));
  }

  private static NotReviewedException explain(Throwable failure) {
    if (failure instanceof NotReviewedException known) {
      return known;
    }
    LOG.error("Internal error", failure);
    return NotReviewedException.internal();
  }

  /** Only the response that is sent reaches the log and the metrics, and not one that came late. */
  private Mono<ServerResponse> respond(Reviewed reviewed, Duration took) {
    DecisionLog.write(webhook.name(), reviewed.request(), reviewed.response(), took);
    metrics.count(webhook.name(), reviewed.request(), reviewed.response(), took);
    return ServerResponse.ok()
        .contentType(MediaType.APPLICATION_JSON)
        .bodyValue(AdmissionReviews.write(reviewed.request(), reviewed.response()));
  }

  /** Under a webhook that fails open, nobody but the metrics will hear of this. */
  private Mono<ServerResponse> refuse(NotReviewedException cause) {
    metrics.countHttpError(webhook.name(), cause.reason());
    ServerResponse.BodyBuilder response = ServerResponse.status(cause.status());
    if (cause.status() == HttpStatus.REQUEST_TIMEOUT) {
      response.header(HttpHeaders.CONNECTION, "close");
    }
    return response.contentType(MediaType.TEXT_PLAIN).bodyValue(cause.getMessage() + "\n");
  }
}
