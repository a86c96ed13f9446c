package io.kbguard.webhook;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The threads and the memory of one path, which it shares with no other. Work for which there is no
 * room fails as {@linkplain NotReviewedException#overloaded overloaded}.
 */
final class ReviewScheduler {
  /** The size of all bodies that are being judged, together. */
  static final int MAX_BYTES = 3 * ReviewBody.MAX_BYTES;

  /** The JSON values of all reviews that are being judged. Each takes some hundred bytes. */
  static final int MAX_VALUES = 300_000;

  /** The API server gives up after 10 s, so an answer that is begun later than this may be lost. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private static final int WAITING_TO_BE_SHED = 512;

  private final int threads;
  private final Scheduler reviewing;
  private final Scheduler shedding;
  private final Semaphore bodyBytes;
  private final Semaphore judgedBytes = new Semaphore(MAX_BYTES);
  private final Semaphore judgedValues = new Semaphore(MAX_VALUES);

  /** {@code bodyBytes} bounds all bodies that are being read, judged or shed, or that wait. */
  ReviewScheduler(String name, int threads, int waiting, int bodyBytes) {
    this.threads = threads;
    this.bodyBytes = new Semaphore(bodyBytes);
    reviewing = scheduler(name, threads, waiting);
    shedding = scheduler(name + "-shedding", 1, WAITING_TO_BE_SHED);
  }

  /**
   * Reactor's bounded elastic scheduler would queue a review behind one that hangs, and interrupt a
   * late one between two writes.
   */
  private static Scheduler scheduler(String name, int threads, int waiting) {
    CustomizableThreadFactory factory = new CustomizableThreadFactory(name + "-");
    factory.setDaemon(true);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            waiting == 0 ? 0 : threads,
            threads,
            30,
            TimeUnit.SECONDS,
            waiting == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(waiting),
            factory);
    pool.allowCoreThreadTimeOut(true);
    return Schedulers.fromExecutor(pool);
  }

  ReviewBody newBody() {
    return new ReviewBody(bodyBytes);
  }

  /** Runs the review of a body on one thread, from its parsing to its answer. */
  <T> Mono<T> review(ReviewBody body, Supplier<T> work) {
    long queued = System.nanoTime();
    return on(
        reviewing,
        () -> {
          if (System.nanoTime() - queued > LONGEST_WAIT.toNanos()) {
            throw NotReviewedException.overloaded();
          }
          // Even one such body on each thread holds few values. Were they counted, a review that
          // needs all the room would never get it.
          boolean small = body.size() <= MAX_VALUES / threads;
          int values = small ? 0 : Math.min(MAX_VALUES, body.values());
          return holding(judgedValues, values, () -> holding(judgedBytes, body.size(), work));
        });
  }

  /** Runs the work of answering without a review, which parses a body too. */
  <T> Mono<T> shed(Supplier<T> work) {
    return on(shedding, work);
  }

  private static <T> Mono<T> on(Scheduler scheduler, Supplier<T> work) {
    return Mono.fromSupplier(
            () -> {
              try {
                return work.get();
              } catch (OutOfMemoryError e) {
                // Reactor would end the thread, and send no signal.
                throw NotReviewedException.overloaded();
              }
            })
        .subscribeOn(scheduler)
        .onErrorMap(RejectedExecutionException.class, full -> NotReviewedException.overloaded());
  }

  private static <T> T holding(Semaphore free, int amount, Supplier<T> work) {
    if (!free.tryAcquire(amount)) {
      throw NotReviewedException.overloaded();
    }
    try {
      return work.get();
    } finally {
      free.release(amount);
    }
  }
}
