package io.kbguard.cluster.plan;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.Ledger;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds an override among the requests that the manager is carrying out on a Cluster. */
public final class StartedOverrides {
  private final Api api;

  StartedOverrides(Api api) {
    this.api = api;
  }

  /** Returns the override of a started OpsRequest or Rollout that concerns the ensemble. */
  Optional<Disruption.GuardOverride> find(
      JsonNode cluster, Ensemble ensemble, List<Ledger> ledgers) {
    String namespace = ensemble.namespace();
    return Stream.concat(
            OpsRequests.startedOn(cluster).stream()
                .flatMap(name -> api.get(ResourceTypes.REQUESTS, namespace, name).stream()),
            api
                .get(
                    ResourceTypes.ROLLOUTS,
                    namespace,
                    KubeBlocksMetadata.label(cluster, "apps.kubeblocks.io/rollout-name"))
                .stream()
                .filter(rollout -> !rollout.at("/status/state").asString("").equals("Succeed")))
        .filter(request -> RequestPlans.entriesFor(request, ensemble).findAny().isPresent())
        .flatMap(request -> Disruption.GuardOverride.storedOn(request, ledgers, true).stream())
        .findFirst();
  }
}
