package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.ApiFailure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Looks at many Clusters side by side, so that a frozen one holds up no other. */
public final class ClusterVisits {
  /** With more at once, a small machine would make healthy members miss their deadline. */
  private static final int MOST_AT_ONCE = 32;

  /** The look at some things that belong to one Cluster. */
  public interface Visit<T, R> {
    R make(List<T> group) throws InterruptedException;
  }

  /** Hears how many of all the things have been looked at. */
  public interface Progress {
    void at(int done, int total);
  }

  private ClusterVisits() {}

  /**
   * Returns a result for each group, in the order in which they end.
   *
   * @param failed gives the result for a group that the API server would not tell about, from the
   *     cause
   */
  public static <T, R> List<R> run(
      Collection<List<T>> groups,
      Visit<T, R> visit,
      BiFunction<List<T>, String, R> failed,
      Progress progress)
      throws InterruptedException {
    int total = groups.stream().mapToInt(List::size).sum();
    ExecutorService threads = Executors.newFixedThreadPool(MOST_AT_ONCE);
    try {
      CompletionService<R> visits = new ExecutorCompletionService<>(threads);
      Map<Future<R>, List<T>> started = new HashMap<>();
      groups.forEach(group -> started.put(visits.submit(() -> visit.make(group)), group));
      List<R> results = new ArrayList<>();
      int done = 0;
      progress.at(done, total);
      while (!started.isEmpty()) {
        Future<R> ended = visits.take();
        List<T> group = Objects.requireNonNull(started.remove(ended));
        results.add(result(ended, cause -> failed.apply(group, cause)));
        done += group.size();
        progress.at(done, total);
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }

  private static <R> R result(Future<R> ended, Function<String, R> failed)
      throws InterruptedException {
    try {
      return ended.get();
    } catch (ExecutionException e) {
      return failed.apply(ApiFailure.describe(Objects.requireNonNullElse(e.getCause(), e)));
    }
  }
}
