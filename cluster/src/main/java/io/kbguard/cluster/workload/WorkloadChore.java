package io.kbguard.cluster.workload;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.Upkeep;
import io.kbguard.cluster.Watched;
import io.kbguard.cluster.inject.StepContainer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** A chore that looks at each injected workload by itself, so that a slow one delays no other. */
abstract class WorkloadChore implements Upkeep.Chore {
  private static final Logger LOG = LoggerFactory.getLogger(WorkloadChore.class);
  private static final int THREADS = 8;

  private final Watched<JsonNode> workloads;
  private final Watched<JsonNode> pods;
  private final Set<String> busy = ConcurrentHashMap.newKeySet();
  private final Map<String, String> failures = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS,
          task -> {
            Thread thread = new Thread(task, "kbguard-workloads");
            thread.setDaemon(true);
            return thread;
          });

  WorkloadChore(Watched<JsonNode> workloads, Watched<JsonNode> pods) {
    this.workloads = workloads;
    this.pods = pods;
  }

  /** Brings one workload to what it should be. */
  abstract void tend(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException;

  /** Drops what is remembered of workloads whose UID is not among these. */
  abstract void retain(Set<String> uids);

  @Override
  public List<Watched<JsonNode>> watches() {
    return List.of(workloads, pods);
  }

  @Override
  public void run() {
    Map<List<String>, List<JsonNode>> byOwner =
        pods.items().stream()
            .collect(
                Collectors.groupingBy(
                    pod -> List.of(Api.namespaceOf(pod), Workload.ownerOf(pod).orElse(""))));
    List<JsonNode> all = workloads.items();
    Set<String> uids = all.stream().map(Api::uidOf).collect(Collectors.toSet());
    retain(uids);
    failures.keySet().retainAll(uids);
    for (JsonNode json : all) {
      Workload workload = new Workload(json);
      Optional<StepContainer> step = workload.step();
      if (step.isPresent() && !Api.isDeleting(json) && busy.add(Api.uidOf(json))) {
        List<JsonNode> own =
            byOwner.getOrDefault(List.of(workload.namespace(), workload.name()), List.of());
        threads.execute(() -> tendAndReport(workload, step.get(), own));
      }
    }
  }

  private void tendAndReport(Workload workload, StepContainer step, List<JsonNode> own) {
    String uid = Api.uidOf(workload.json());
    try {
      tend(workload, step, own);
      failures.remove(uid);
    } catch (IOException | RuntimeException e) {
      if (!e.toString().equals(failures.put(uid, e.toString()))) {
        LOG.warn(
            "{} failed for {}/{}, and will be tried again: {}",
            getClass().getSimpleName(),
            workload.namespace(),
            workload.name(),
            e.toString());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      busy.remove(uid);
    }
  }
}
