package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.ApiFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;

/** Visits many Clusters side by side, and starts only so many in a second. */
final class Rounds {
  private static final long PACE_MILLIS = 100;

  /** One look at one Cluster. */
  interface Visitor {
    List<Item> visit(Census.Stop stop) throws IOException, InterruptedException;
  }

  private final Visitor visitor;
  private final Duration limit;
  private final Runnable requireApi;
  private final AtomicBoolean metSilence = new AtomicBoolean();

  /**
   * A visit that still runs {@code limit} after the last one has started is given up. When one gets
   * no reply from the API server, {@code requireApi} ends the rounds by throwing, unless that was a
   * passing fault.
   */
  Rounds(Visitor visitor, Duration limit, Runnable requireApi) {
    this.visitor = visitor;
    this.limit = limit;
    this.requireApi = requireApi;
  }

  /**
   * Returns what two looks agree on. An election, or the moment between a pod and its successor,
   * leaves no time on any object, so only a second look tells it from a fault.
   *
   * @param waiting hears how many Clusters are looked at again, before the pause
   */
  List<Item> confirmed(List<Census.Stop> stops, Duration pause, IntConsumer waiting)
      throws InterruptedException {
    Map<Census.Stop, List<Item>> seen = visit(stops);
    List<Census.Stop> doubtful =
        stops.stream()
            .filter(stop -> seen.getOrDefault(stop, List.of()).stream().anyMatch(Item::alarms))
            .toList();
    if (!doubtful.isEmpty() && !pause.isZero()) {
      waiting.accept(doubtful.size());
      Thread.sleep(pause.toMillis());
      visit(doubtful).forEach((stop, second) -> seen.merge(stop, second, Rounds::agreed));
    }
    return seen.values().stream().flatMap(List::stream).toList();
  }

  /** A fault that changes its form between the looks is still a fault. */
  private static List<Item> agreed(List<Item> first, List<Item> second) {
    Set<Subject> doubted =
        first.stream().filter(Item::alarms).map(Item::subject).collect(Collectors.toSet());
    return second.stream()
        .map(
            item ->
                !item.alarms()
                        || item.level() == Item.Level.UNCHECKED
                        || doubted.contains(item.subject())
                    ? item
                    : Item.underWay(item.subject(), "seen only once: " + item.message()))
        .toList();
  }

  private Map<Census.Stop, List<Item>> visit(List<Census.Stop> stops) throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Map<Census.Stop, Future<List<Item>>> visits = new LinkedHashMap<>();
      for (Census.Stop stop : stops) {
        if (!visits.isEmpty()) {
          Thread.sleep(PACE_MILLIS);
        }
        endIfApiIsGone();
        visits.put(stop, threads.submit(() -> visitOne(stop)));
      }
      long deadline = System.nanoTime() + limit.toNanos();
      Map<Census.Stop, List<Item>> seen = new LinkedHashMap<>();
      for (var visit : visits.entrySet()) {
        seen.put(visit.getKey(), result(visit.getKey(), visit.getValue(), deadline));
        endIfApiIsGone();
      }
      return seen;
    } finally {
      threads.shutdownNow();
    }
  }

  private List<Item> visitOne(Census.Stop stop) throws IOException, InterruptedException {
    try {
      return visitor.visit(stop);
    } catch (KubernetesClientException e) {
      if (ApiFailure.isSilence(e)) {
        metSilence.set(true);
      }
      throw e;
    }
  }

  private void endIfApiIsGone() {
    if (metSilence.getAndSet(false)) {
      requireApi.run();
    }
  }

  private static List<Item> result(Census.Stop stop, Future<List<Item>> visit, long deadline)
      throws InterruptedException {
    String why;
    try {
      return visit.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      why = ApiFailure.describe(Objects.requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException e) {
      why = "it took too long";
    }
    return List.of(Item.unchecked(stop.cluster(), "it could not be looked at: " + why, ""));
  }
}
