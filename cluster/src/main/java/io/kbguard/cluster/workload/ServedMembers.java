package io.kbguard.cluster.workload;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.ensemble.join.JoiningPod;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Tells a new pod's step which other pods have served. A step cannot tell a silent pod that has
 * data from one that waits to join, and the guards' ledger can.
 */
final class ServedMembers {
  private static final Logger LOG = LoggerFactory.getLogger(ServedMembers.class);

  private ServedMembers() {}

  /** Returns the entries for the pod's permit file. A pod that was cleared to go may be wiped. */
  static List<String> entriesFor(Api api, String namespace, String workload, String pod) {
    try {
      return api.get(Api.WORKLOADS, namespace, workload).stream()
          .flatMap(
              set -> {
                Ledger ledger = new LedgerStore(api).readFor(set);
                return new Workload(set)
                    .podNames().stream()
                        .filter(ledger.served()::contains)
                        .filter(
                            other -> !other.equals(pod) && !ledger.cleared().containsKey(other));
              })
          .map(other -> JoiningPod.SERVED + other)
          .toList();
    } catch (KubernetesClientException e) {
      // The pod still needs the rest of its admission.
      LOG.warn(
          "Could not read the Lease of {}/{}: {}", namespace, workload, ApiFailure.describe(e));
      return List.of();
    }
  }

  /** Whether a pod has such entries, and a step that has yet to end. */
  static boolean areAwaitedBy(JsonNode pod) {
    return pod.at("/status/phase").asString("Pending").equals("Pending")
        && KubeBlocksMetadata.annotation(pod, InjectionMetadata.FOUNDERS)
            .startsWith(JoiningPod.SERVED);
  }
}
