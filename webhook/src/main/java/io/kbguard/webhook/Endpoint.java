package io.kbguard.webhook;

import io.netty.handler.codec.http.FullHttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One path that takes reviews, with its bounds. It shares no thread and no room with another. */
final class Endpoint {
  /** The API server stores objects of up to 3 MiB, and an update carries two. */
  static final int MAX_REVIEW_BYTES = 8 << 20;

  /** What all bodies that are being read or judged may have together. */
  static final int MAX_HELD_BYTES = 3 * MAX_REVIEW_BYTES;

  /** The values of all reviews that are being judged. As trees, each takes some hundred bytes. */
  static final int MAX_HELD_VALUES = 300_000;

  private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);

  private final Reviews reviews;
  private final Lane judging;
  private final boolean answersEveryReview;
  // Even the answer "too busy" needs the review's uid, and the event loop parses no whole body.
  private final Lane shedding;
  private final Semaphore bytes;
  private final Semaphore judgedBytes = new Semaphore(MAX_HELD_BYTES);
  private final Semaphore values = new Semaphore(MAX_HELD_VALUES);

  Endpoint(Reviews reviews, Lane judging) {
    this(reviews, judging, false);
  }

  /**
   * {@code answersEveryReview} is for a webhook that fails open, yet must not let a request pass by
   * default. It sends a verdict in place of an HTTP error, and has as much room again for the
   * bodies that it sheds.
   */
  Endpoint(Reviews reviews, Lane judging, boolean answersEveryReview) {
    this.reviews = reviews;
    this.judging = judging;
    this.answersEveryReview = answersEveryReview;
    // A late verdict's stand-in has a fifth of the webhook's timeout, so it cannot wait long.
    shedding = new Lane("shedding", 1, 512, Duration.ofSeconds(answersEveryReview ? 2 : 5));
    bytes = new Semaphore(answersEveryReview ? 2 * MAX_HELD_BYTES : MAX_HELD_BYTES);
  }

  boolean answersEveryReview() {
    return answersEveryReview;
  }

  /** Takes room for a part of a body, if there is any. */
  boolean hold(int size) {
    return bytes.tryAcquire(size);
  }

  void release(int size) {
    bytes.release(size);
  }

  /** To cancel the result withdraws a review that still waits for its turn. */
  @SuppressWarnings("FutureReturnValueIgnored")
  CompletableFuture<FullHttpResponse> answer(byte[] body, Call call) {
    CompletableFuture<Optional<Reviews.Answer>> judged = judging.offer(() -> judge(body, call));
    CompletableFuture<FullHttpResponse> reply =
        judged
            .copy()
            .completeOnTimeout(Optional.empty(), call.nanosLeft(), TimeUnit.NANOSECONDS)
            .thenCompose(
                answer ->
                    answer.isPresent()
                        ? CompletableFuture.completedFuture(send(answer.get()))
                        : shed(body, call, judged.isDone() ? Refusal.OVERLOADED : Refusal.LATE))
            .exceptionally(failure -> failed(failure, body));
    reply.whenComplete((sent, withdrawn) -> judged.cancel(false));
    return reply;
  }

  private CompletableFuture<FullHttpResponse> shed(byte[] body, Call call, Refusal refusal) {
    return shedding
        .offer(() -> reviews.shed(Reviews.parse(body, call), refusal))
        .thenApply(
            answer -> answer.map(this::send).orElseGet(() -> refuse(refusal, body, body.length)));
  }

  /** Only the answer that is sent reaches the log and the metrics, and not one that came late. */
  private FullHttpResponse send(Reviews.Answer answer) {
    reviews.record(answer.decision());
    return Reply.json(answer.json());
  }

  /** Returns null if the reviews under way leave no room for this one. */
  private Reviews.@Nullable Answer judge(byte[] body, Call call) throws Reviews.RefusedException {
    // Even one such body on each thread holds few values, so they are not counted.
    boolean small = body.length <= MAX_HELD_VALUES / judging.width();
    int needed = small ? 0 : Math.min(MAX_HELD_VALUES, mostValuesIn(body));
    if (!values.tryAcquire(needed)) {
      return null;
    }
    boolean fits = judgedBytes.tryAcquire(body.length);
    try {
      return fits ? reviews.answer(Reviews.parse(body, call)) : null;
    } finally {
      judgedBytes.release(fits ? body.length : 0);
      values.release(needed);
    }
  }

  private static int mostValuesIn(byte[] json) {
    int count = 1;
    for (byte each : json) {
      if (each == ',' || each == '{' || each == '[') {
        count++;
      }
    }
    return count;
  }

  private FullHttpResponse failed(Throwable failure, byte[] body) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof Reviews.RefusedException refused) {
      return refuse(refused.refusal(), body, body.length);
    }
    if (cause instanceof OutOfMemoryError) {
      return refuse(Refusal.OVERLOADED, body, body.length);
    }
    if (cause instanceof CancellationException) {
      return Reply.text(Refusal.INTERNAL.status(), "the review was withdrawn");
    }
    LOG.error("Internal error", cause);
    return refuse(Refusal.INTERNAL, body, body.length);
  }

  /** Answers a review that cannot be read whole, of whose body {@code length} bytes are there. */
  FullHttpResponse refuse(Refusal refusal, byte[] body, int length) {
    return Optional.of(body)
        .filter(start -> answersEveryReview && !refusal.equals(Refusal.FORBIDDEN))
        .flatMap(start -> ReviewHead.of(start, length))
        .map(request -> send(reviews.shed(request, refusal)))
        .orElseGet(() -> refuse(refusal));
  }

  /** Under a webhook that fails open, nobody but the metrics will hear of this. */
  FullHttpResponse refuse(Refusal refusal) {
    reviews.countRefusal(refusal.reason());
    return Reply.text(refusal.status(), refusal.cause());
  }
}
