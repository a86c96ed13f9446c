package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Hands a workload's permit to its founders. Every decision is taken on a fresh read. */
public final class PermitIssuer {
  private static final int ATTEMPTS = 8;

  private final Api api;
  private final Instant watchingSince = Instant.now();

  public PermitIssuer(Api api) {
    this.api = api;
  }

  /** Returns the UID of each of a workload's PVCs, by its name. */
  Map<String, String> claims(Workload workload) {
    return api.list(Api.CLAIMS, workload.namespace(), Map.of()).stream()
        .filter(workload::couldOwn)
        .collect(Collectors.toMap(Api::nameOf, Api::uidOf));
  }

  boolean covers(Permit permit, String pod, Workload workload, Map<String, String> claims) {
    return permit.covers(pod, workload, claims, watchingSince);
  }

  /**
   * Returns the founders, if the pod is one that may found. That is on record before it returns.
   */
  Optional<List<String>> issue(String namespace, String workloadName, String pod, boolean dryRun) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Optional<Workload> workload =
          api.get(Api.WORKLOADS, namespace, workloadName).map(Workload::new);
      Optional<Permit> permit = workload.flatMap(Permit::of);
      if (permit.isEmpty()) {
        break;
      }
      Map<String, String> claims = claims(workload.orElseThrow());
      if (!covers(permit.get(), pod, workload.get(), claims)) {
        break;
      }
      Permit next = permit.get().issuedTo(pod, Instant.now()).boundTo(workload.get(), claims);
      JsonNode before = workload.get().json();
      // KubeBlocks writes the workload's status all the time while it creates the pods.
      if (dryRun
          || next.equals(permit.get())
          || api.updateAnnotation(Api.WORKLOADS, before, next.writeTo(before), Permit.ANNOTATION)) {
        return Optional.of(next.founders());
      }
    }
    return Optional.empty();
  }
}
