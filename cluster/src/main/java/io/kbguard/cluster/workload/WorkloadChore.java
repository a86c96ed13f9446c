package io.kbguard.cluster.workload;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.Upkeep;
import io.kbguard.cluster.Watched;
import io.kbguard.cluster.inject.StepContainer;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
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

  /** What a workload and its pods were when it was last tended, and when it is due again. */
  private record Turn(JsonNode workload, List<JsonNode> pods, Instant next) {
    // A watch hands out the same tree until the object changes.
    @SuppressWarnings("ReferenceEquality")
    boolean isDue(JsonNode workloadNow, List<JsonNode> podsNow, Instant now) {
      return workload != workloadNow || !pods.equals(podsNow) || !now.isBefore(next);
    }
  }

  private final Watched<JsonNode> workloads;
  private final Watched<JsonNode> pods;
  private final Map<String, Turn> turns = new ConcurrentHashMap<>();
  private List<JsonNode> grouped = List.of();
  private Map<List<String>, List<JsonNode>> byOwner = Map.of();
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

  /**
   * Brings one workload to what it should be. The objects may be mere {@link Outlines}.
   *
   * @return when to come back, if neither the workload nor a pod changes before
   */
  abstract Instant tend(Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException;

  /** Drops what is remembered of workloads whose UID is not among these. */
  abstract void retain(Set<String> uids);

  @Override
  public List<Watched<JsonNode>> watches() {
    return List.of(workloads, pods);
  }

  @Override
  public void run() {
    groupPods();
    Instant now = Instant.now();
    Set<String> uids = new HashSet<>();
    for (JsonNode json : workloads.items()) {
      JsonNode metadata = json.path("metadata");
      String uid = metadata.path("uid").asString("");
      uids.add(uid);
      List<JsonNode> own =
          byOwner.getOrDefault(
              List.of(metadata.path("namespace").asString(""), metadata.path("name").asString("")),
              List.of());
      Turn last = turns.get(uid);
      if ((last == null || last.isDue(json, own, now)) && busy.add(uid)) {
        threads.execute(() -> tendAndReport(new Workload(json), own));
      }
    }
    retain(uids);
    turns.keySet().retainAll(uids);
    failures.keySet().retainAll(uids);
  }

  @SuppressWarnings("ReferenceEquality") // A watch hands out the same list until an object changes.
  private void groupPods() {
    List<JsonNode> all = pods.items();
    if (all != grouped) {
      grouped = all;
      byOwner =
          all.stream()
              .collect(
                  Collectors.groupingBy(
                      pod -> List.of(Api.namespaceOf(pod), Workload.ownerOf(pod).orElse(""))));
    }
  }

  private void tendAndReport(Workload workload, List<JsonNode> own) {
    String uid = Api.uidOf(workload.json());
    turns.remove(uid);
    try {
      Optional<StepContainer> step =
          workload.step().filter(any -> !Api.isDeleting(workload.json()));
      Optional<String> tooNew = step.flatMap(StepContainer::whyTooNew);
      if (tooNew.isPresent()) {
        throw new IOException(tooNew.get());
      }
      Instant next =
          step.isPresent()
              ? tend(workload, step.get(), own.stream().filter(workload::owns).toList())
              : Instant.MAX;
      turns.put(uid, new Turn(workload.json(), own, next));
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
