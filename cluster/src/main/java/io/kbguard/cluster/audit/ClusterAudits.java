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

/** Audits many Clusters side by side, and starts only so many in a second. */
final class ClusterAudits {
  private static final long PACE_MILLIS = 100;

  /** The audit of one Cluster. */
  interface Check {
    List<AuditItem> audit(ClusterList.Entry entry) throws IOException, InterruptedException;
  }

  private final Check check;
  private final Duration limit;
  private final Runnable requireApi;
  private final AtomicBoolean metSilence = new AtomicBoolean();

  /**
   * An audit that still runs {@code limit} after the last one has started is given up. When one
   * gets no reply from the API server, {@code requireApi} ends them all by throwing, unless that
   * was a passing fault.
   */
  ClusterAudits(Check check, Duration limit, Runnable requireApi) {
    this.check = check;
    this.limit = limit;
    this.requireApi = requireApi;
  }

  /**
   * Returns what two looks agree on. An election, or the moment between a pod and its successor,
   * leaves no time on any object, so only a second look tells it from a fault.
   *
   * @param waiting hears how many Clusters are looked at again, before the pause
   */
  List<AuditItem> confirmed(List<ClusterList.Entry> entries, Duration pause, IntConsumer waiting)
      throws InterruptedException {
    Map<ClusterList.Entry, List<AuditItem>> seen = audit(entries);
    List<ClusterList.Entry> doubtful =
        entries.stream()
            .filter(
                entry -> seen.getOrDefault(entry, List.of()).stream().anyMatch(AuditItem::alarms))
            .toList();
    if (!doubtful.isEmpty() && !pause.isZero()) {
      waiting.accept(doubtful.size());
      Thread.sleep(pause.toMillis());
      audit(doubtful).forEach((entry, second) -> seen.merge(entry, second, ClusterAudits::agreed));
    }
    return seen.values().stream().flatMap(List::stream).toList();
  }

  /** A fault that changes its form between the looks is still a fault. */
  private static List<AuditItem> agreed(List<AuditItem> first, List<AuditItem> second) {
    Set<ObjectReference> doubted =
        first.stream()
            .filter(AuditItem::alarms)
            .map(AuditItem::subject)
            .collect(Collectors.toSet());
    return second.stream()
        .map(
            item ->
                !item.alarms()
                        || item.level() == AuditItem.Level.UNCHECKED
                        || doubted.contains(item.subject())
                    ? item
                    : AuditItem.underWay(item.subject(), "seen only once: " + item.message()))
        .toList();
  }

  private Map<ClusterList.Entry, List<AuditItem>> audit(List<ClusterList.Entry> entries)
      throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Map<ClusterList.Entry, Future<List<AuditItem>>> checks = new LinkedHashMap<>();
      for (ClusterList.Entry entry : entries) {
        if (!checks.isEmpty()) {
          Thread.sleep(PACE_MILLIS);
        }
        endIfApiIsGone();
        checks.put(entry, threads.submit(() -> checkOne(entry)));
      }
      long deadline = System.nanoTime() + limit.toNanos();
      Map<ClusterList.Entry, List<AuditItem>> seen = new LinkedHashMap<>();
      for (var audit : checks.entrySet()) {
        seen.put(audit.getKey(), result(audit.getKey(), audit.getValue(), deadline));
        endIfApiIsGone();
      }
      return seen;
    } finally {
      threads.shutdownNow();
    }
  }

  private List<AuditItem> checkOne(ClusterList.Entry entry)
      throws IOException, InterruptedException {
    try {
      return check.audit(entry);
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

  private static List<AuditItem> result(
      ClusterList.Entry entry, Future<List<AuditItem>> audit, long deadline)
      throws InterruptedException {
    String why;
    try {
      return audit.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      why = ApiFailure.describe(Objects.requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException e) {
      why = "it took too long";
    }
    return List.of(AuditItem.unchecked(entry.cluster(), "it could not be looked at: " + why, ""));
  }
}
