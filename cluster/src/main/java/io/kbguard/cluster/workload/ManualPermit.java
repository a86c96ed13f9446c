package io.kbguard.cluster.workload;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A permit that a person grants to a Component that cannot get one by itself. */
public final class ManualPermit {
  private static final int ATTEMPTS = 8;

  private final Api api;
  private final Workload workload;

  private ManualPermit(Api api, Workload workload) {
    this.api = api;
    this.workload = workload;
  }

  /** Finds a Cluster's injected Component. {@code component} may be empty if there is only one. */
  public static ManualPermit find(Api api, String namespace, String cluster, String component)
      throws IOException {
    List<Workload> found =
        reporting(
                () ->
                    api.list(Api.WORKLOADS, namespace, Map.of(InjectionMetadata.INJECTED, "true")))
            .stream()
            .filter(
                json ->
                    KubeBlocksMetadata.label(json, KubeBlocksMetadata.CLUSTER_LABEL)
                        .equals(cluster))
            .map(Workload::new)
            .filter(each -> component.isEmpty() || each.name().equals(cluster + "-" + component))
            .toList();
    if (found.isEmpty()) {
      throw new IOException(
          "the Cluster "
              + cluster
              + " in the namespace "
              + namespace
              + " has no "
              + (component.isEmpty() ? "Component" : "Component " + component)
              + " with the join step");
    }
    if (found.size() > 1) {
      throw new IOException(
          "several Components have the join step ("
              + found.stream().map(Workload::name).collect(Collectors.joining(", "))
              + "); choose one with --component");
    }
    if (found.get(0).podNames().isEmpty()) {
      throw new IOException(found.get(0).name() + " has no replicas; start it first");
    }
    return new ManualPermit(api, found.get(0));
  }

  public Workload workload() {
    return workload;
  }

  public void grant() throws IOException {
    store(Permit.granted(workload.podNames(), Instant.now()));
  }

  /** Fails unless the Component is meant to have a pod of that name. */
  public void requirePod(String pod) throws IOException {
    if (!workload.podNames().contains(pod)) {
      throw new IOException(
          "%s has no pod %s; its pods are %s"
              .formatted(workload.name(), pod, String.join(", ", workload.podNames())));
    }
  }

  /** Declares one pod's data real. */
  public void choose(String pod) throws IOException {
    store(Permit.choice(pod, Instant.now()));
  }

  private void store(Permit permit) throws IOException {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      JsonNode now =
          reporting(() -> api.get(Api.WORKLOADS, workload.namespace(), workload.name()))
              .orElseThrow(() -> new IOException(workload.name() + " is gone"));
      Workload stored = new Workload(now);
      Optional<String> tooNew =
          Permit.whyTooNew(stored).or(() -> stored.step().flatMap(StepContainer::whyTooNew));
      if (tooNew.isPresent()) {
        throw new IOException(tooNew.get());
      }
      JsonNode next = permit.writeTo(now);
      if (next.equals(now) || reporting(() -> api.update(Api.WORKLOADS, now, next))) {
        return;
      }
    }
    throw new IOException(workload.name() + " keeps changing; try again");
  }

  private static <T> T reporting(Supplier<T> call) throws IOException {
    try {
      return call.get();
    } catch (KubernetesClientException e) {
      throw ApiFailure.forCommand(e);
    }
  }
}
