package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.Api;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The requests that the manager is carrying out on a Cluster. */
public final class Started {
  private final Api api;

  Started(Api api) {
    this.api = api;
  }

  /** Returns the names of the OpsRequests that have left the Cluster's queue. */
  public static List<String> names(JsonNode cluster) {
    return Kinds.jsonAnnotation(cluster, "kubeblocks.io/ops-request")
        .valueStream()
        .filter(entry -> entry.isObject() && !entry.path("inQueue").asBoolean(false))
        .map(entry -> entry.path("name").asString(""))
        .toList();
  }

  /** Returns the override of a started OpsRequest or Rollout that concerns the ensemble. */
  Optional<Case.Waiver> waiver(JsonNode cluster, Ensemble ensemble, List<Ledger> ledgers) {
    String namespace = ensemble.namespace();
    return Stream.concat(
            names(cluster).stream()
                .flatMap(name -> api.get(Kinds.REQUESTS, namespace, name).stream()),
            api
                .get(
                    Kinds.ROLLOUTS,
                    namespace,
                    Kinds.label(cluster, "apps.kubeblocks.io/rollout-name"))
                .stream()
                .filter(rollout -> !rollout.at("/status/state").asString("").equals("Succeed")))
        .filter(request -> RequestPlans.entriesFor(request, ensemble).findAny().isPresent())
        .flatMap(request -> Case.Waiver.storedOn(request, ledgers, true).stream())
        .findFirst();
  }
}
