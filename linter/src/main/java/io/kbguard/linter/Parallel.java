package io.kbguard.linter;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Spreads work over the processors. */
final class Parallel {
  // A thread may wait for Helm, so even one processor has use for two.
  private static final int MIN_THREADS = 2;
  // With --helm, each thread runs a process that may take the whole memory limit of a rendering.
  private static final int MAX_THREADS = 4;
  // The rules recurse as deep as a document or a script may nest.
  private static final long STACK_BYTES = 8 << 20;

  private Parallel() {}

  /** Returns the result for each item, in the order of the items. */
  static <T, R> Map<T, R> map(List<T> items, Function<T, R> work) {
    int processors = Runtime.getRuntime().availableProcessors();
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Ints.constrainToRange(processors, MIN_THREADS, MAX_THREADS), Parallel::newThread);
    try {
      Map<T, CompletableFuture<R>> futures = new LinkedHashMap<>();
      items.forEach(
          item ->
              futures.put(item, CompletableFuture.supplyAsync(() -> work.apply(item), threads)));
      return new LinkedHashMap<>(Maps.transformValues(futures, CompletableFuture::join));
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    } finally {
      threads.shutdownNow();
    }
  }

  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(null, task, "kbguard-lint", STACK_BYTES);
    thread.setDaemon(true);
    return thread;
  }
}
