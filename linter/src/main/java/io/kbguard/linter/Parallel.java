package io.kbguard.linter;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Spreads work over the processors. */
public final class Parallel {
  // A thread may wait for Helm, so even one processor has use for two.
  private static final int MIN_THREADS = 2;
  // Each thread runs a process that may take the whole memory limit of a rendering.
  private static final int MAX_THREADS = 4;
  // The rules recurse as deep as a document or a script may nest.
  public static final long STACK_BYTES = 8 << 20;

  private Parallel() {}

  /** Returns the result for each item, in the order of the items. An interrupt cancels the work. */
  static <T, R> Map<T, R> map(List<T> items, Function<T, R> work) {
    int processors = Runtime.getRuntime().availableProcessors();
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Ints.constrainToRange(processors, MIN_THREADS, MAX_THREADS), Parallel::newThread);
    try {
      Map<T, Future<R>> futures = new LinkedHashMap<>();
      items.forEach(item -> futures.put(item, threads.submit(() -> work.apply(item))));
      Map<T, R> results = new LinkedHashMap<>();
      for (Map.Entry<T, Future<R>> each : futures.entrySet()) {
        results.put(each.getKey(), each.getValue().get());
      }
      return results;
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      throw new CancellationException();
    } finally {
      // The next run of a session shares what these threads work on.
      threads.shutdownNow();
      Uninterruptibles.awaitTerminationUninterruptibly(threads);
    }
  }

  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(null, task, "kbguard-lint", STACK_BYTES);
    thread.setDaemon(true);
    return thread;
  }
}
