package io.kbguard.cluster.api;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * The work queue of a {@link Reconciler}. It is filled by events, and by the times that it asks
 * for.
 */
public final class Controller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
  private static final Duration SOON = Duration.ofMillis(500);

  private final Reconciler reconciler;
  private final String name;
  private final ScheduledThreadPoolExecutor threads;
  private final Map<String, ScheduledFuture<?>> queued = new HashMap<>();
  private final Set<String> running = new HashSet<>();
  private final Set<String> changedWhileRunning = new HashSet<>();
  private final Map<String, String> failures = new ConcurrentHashMap<>();

  /** Starts it, without waiting for its informers. */
  @SuppressWarnings("FutureReturnValueIgnored") // An informer's sync never fails.
  public Controller(Reconciler reconciler) {
    this.reconciler = reconciler;
    name = reconciler.getClass().getSimpleName();
    threads =
        new ScheduledThreadPoolExecutor(
            reconciler.threads(),
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat(name + "-%d").build(),
            new ThreadPoolExecutor.DiscardPolicy());
    threads.setRemoveOnCancelPolicy(true);
    CompletableFuture.allOf(
            reconciler.informers().stream()
                .map(each -> each.synced().toCompletableFuture())
                .toArray(CompletableFuture[]::new))
        .thenRun(this::subscribe);
  }

  private void subscribe() {
    for (Informer<JsonNode> informer : reconciler.informers()) {
      Consumer<JsonNode> handler =
          object -> reconciler.keyOf(informer, object).ifPresent(this::enqueue);
      informer.onChange(handler);
      informer.items().forEach(handler);
    }
    enqueue(Reconciler.ALL);
  }

  /** Has a key reconciled now, or right after the run that is under way. */
  void enqueue(String key) {
    schedule(key, Duration.ZERO);
  }

  private synchronized void schedule(String key, Duration delay) {
    ScheduledFuture<?> earlier = queued.get(key);
    if (running.contains(key)) {
      changedWhileRunning.add(key);
    } else if (earlier == null
        || (earlier.getDelay(TimeUnit.NANOSECONDS) > 0 && earlier.cancel(false))) {
      queued.put(key, threads.schedule(() -> run(key), delay.toMillis(), TimeUnit.MILLISECONDS));
    }
  }

  private void run(String key) {
    if (!begin(key)) {
      return;
    }
    Instant next = Instant.MIN;
    try {
      next = reconciler.reconcile(key);
      failures.remove(key);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException | RuntimeException e) {
      logOnce(key, e);
    } finally {
      end(key, next);
    }
  }

  private synchronized boolean begin(String key) {
    queued.remove(key);
    boolean free = running.add(key);
    if (!free) {
      changedWhileRunning.add(key);
    }
    return free;
  }

  private synchronized void end(String key, Instant next) {
    running.remove(key);
    if (changedWhileRunning.remove(key)) {
      enqueue(key);
    } else if (!next.equals(Instant.MAX)) {
      Instant now = Instant.now();
      schedule(key, Duration.between(now, Comparators.max(next, now.plus(SOON))));
    }
  }

  private void logOnce(String key, Exception failure) {
    boolean expected =
        failure instanceof IOException || failure instanceof KubernetesClientException;
    String cause = ApiFailure.describe(failure);
    if (!cause.equals(failures.put(key, cause))) {
      LOG.atWarn()
          .setCause(expected ? null : failure)
          .log(
              "{} failed{}, and will be tried again: {}",
              name,
              key.isEmpty() ? "" : " for " + key,
              cause);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
