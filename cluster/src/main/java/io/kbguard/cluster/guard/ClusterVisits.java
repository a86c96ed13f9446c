package io.kbguard.cluster.guard;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Ints;
import io.kbguard.cluster.api.ApiFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Looks at many Clusters side by side, so that a frozen one holds up no other.
 *
 * <p>With too many at once, a busy machine or a Java that has just started would make healthy
 * members miss their deadline. So it begins with a few. It takes on one more after each quick look
 * and after each pause in which none ends, and one fewer after each slow look.
 */
public final class ClusterVisits {
  private static final int FEWEST_AT_ONCE = 2;
  private static final int MOST_AT_ONCE = 32;
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration SLOW = Duration.ofSeconds(1);

  private record Started<T>(List<T> group, Stopwatch time) {}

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
      IdentityHashMap<Future<R>, Started<T>> started = new IdentityHashMap<>();
      Iterator<List<T>> waiting = groups.iterator();
      List<R> results = new ArrayList<>();
      int done = 0;
      int atOnce = FEWEST_AT_ONCE;
      progress.at(done, total);
      while (waiting.hasNext() || !started.isEmpty()) {
        while (waiting.hasNext() && started.size() < atOnce) {
          List<T> group = waiting.next();
          started.put(
              visits.submit(() -> visit.make(group)),
              new Started<>(group, Stopwatch.createStarted()));
        }
        Future<R> ended = visits.poll(PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        boolean slow = false;
        if (ended != null) {
          Started<T> look = Objects.requireNonNull(started.remove(ended));
          slow = look.time().elapsed().compareTo(SLOW) > 0;
          results.add(result(ended, cause -> failed.apply(look.group(), cause)));
          done += look.group().size();
          progress.at(done, total);
        }
        atOnce = Ints.constrainToRange(atOnce + (slow ? -1 : 1), FEWEST_AT_ONCE, MOST_AT_ONCE);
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
