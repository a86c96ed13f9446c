package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.api.Reconciler;
import io.kbguard.cluster.inject.StepContainer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Looks at each injected workload by itself, so that a slow one delays no other. */
public abstract class WorkloadReconciler implements Reconciler {
  private static final int THREADS = 8;

  private final Informer<JsonNode> workloads;
  private final Informer<JsonNode> pods;

  protected WorkloadReconciler(InjectedWorkloads injected) {
    this.workloads = injected.workloads();
    this.pods = injected.pods();
  }

  /** Whether it looks after the workloads whose step has this {@code --engine}. */
  protected abstract boolean handles(String engineId);

  /**
   * Brings one workload to what it should be. The objects may be {@link TrimmedWorkloads}.
   *
   * @return when to come back, if neither the workload nor a pod changes before
   */
  protected abstract Instant reconcileWorkload(
      Workload workload, StepContainer step, List<JsonNode> pods)
      throws IOException, InterruptedException;

  /** Drops what is remembered of workloads whose UID is not among these. */
  protected abstract void retain(Set<String> uids);

  @Override
  public List<Informer<JsonNode>> informers() {
    return List.of(workloads, pods);
  }

  @Override
  public int threads() {
    return THREADS;
  }

  @Override
  public Optional<String> keyOf(Informer<JsonNode> source, JsonNode object) {
    Optional<String> name =
        source.equals(pods) ? Workload.ownerOf(object) : Optional.of(Api.nameOf(object));
    return name.map(workload -> Api.namespaceOf(object) + "/" + workload);
  }

  @Override
  public Instant reconcile(String key) throws IOException, InterruptedException {
    Optional<Workload> found =
        workloads.get(key).filter(json -> !Api.isDeleting(json)).map(Workload::new);
    Optional<StepContainer> step = found.flatMap(Workload::step);
    if (step.isEmpty()) {
      retain(workloads.items().stream().map(Api::uidOf).collect(Collectors.toSet()));
      return Instant.MAX;
    }
    Optional<String> tooNew = step.get().whyTooNew();
    if (tooNew.isPresent()) {
      throw new IOException(tooNew.get());
    }
    if (!handles(step.get().engineId())) {
      return Instant.MAX;
    }
    Workload workload = found.orElseThrow();
    // A pod's name begins with that of its workload.
    return reconcileWorkload(
        workload,
        step.get(),
        pods.startingWith(key + "-").stream().filter(workload::owns).toList());
  }
}
