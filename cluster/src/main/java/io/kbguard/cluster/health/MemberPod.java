package io.kbguard.cluster.health;

import com.google.common.collect.Maps;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.audit.PodStatus;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.status.Observation;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What Kubernetes says of the pod that stands for a member.
 *
 * @param node empty if it has none
 * @param state one word, such as {@code Ready} or {@code Pending}
 * @param reason why it is Pending or crashing, in the scheduler's or the kubelet's words; or empty
 * @param cleared whether the Lease clears it to go
 */
public record MemberPod(String node, String state, String reason, boolean cleared) {
  /** Returns those of an ensemble, by name. */
  public static Map<String, MemberPod> of(Observation observation) {
    Ensemble ensemble = observation.ensemble();
    Set<String> cleared = observation.ledger().going(ensemble, Instant.now());
    return Maps.toMap(
        ensemble.names(),
        name -> {
          JsonNode pod = ensemble.pod(name);
          return new MemberPod(
              Pods.node(pod),
              state(pod),
              PodStatus.causeOfDelay(pod).orElse(""),
              pod.isObject() && cleared.contains(name));
        });
  }

  private static String state(JsonNode pod) {
    if (pod.isMissingNode()) {
      return "Missing";
    }
    if (Api.isDeleting(pod)) {
      return "Terminating";
    }
    if (Pods.isRunning(pod)) {
      return Pods.isReady(pod) ? "Ready" : "NotReady";
    }
    return Pods.phase(pod);
  }
}
