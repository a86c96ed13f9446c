package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineType;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads the ZooKeeper ensembles of the Pravega operator, which are no part of KubeBlocks. */
final class PravegaEnsembles {
  static final Map<String, String> MEMBER_LABEL = Map.of("kind", "ZookeeperMember");

  private static final Profile PROFILE =
      new Profile(EngineType.ZOOKEEPER, "zookeeper", Optional.empty());

  private final Api api;

  PravegaEnsembles(Api api) {
    this.api = api;
  }

  static boolean isOne(Ensemble ensemble) {
    return ensemble.owner().path("kind").asString("").equals(Kinds.PRAVEGA.getKind());
  }

  /** Returns the name of the ZookeeperCluster whose member a pod is, if it is one. */
  static Optional<String> ownerOf(JsonNode pod) {
    return Optional.of(Kinds.label(pod, "app"))
        .filter(name -> Kinds.label(pod, "kind").equals(MEMBER_LABEL.get("kind")));
  }

  Optional<Ensemble> named(String namespace, String name) {
    return api.get(Kinds.PRAVEGA, namespace, name)
        .flatMap(
            owner ->
                api.get(Kinds.STATEFUL_SETS, namespace, name)
                    .map(
                        workload ->
                            new Ensemble(
                                owner,
                                workload,
                                new Workload(workload).podNames(),
                                Ensembles.byName(
                                    api.list(
                                        Api.PODS,
                                        namespace,
                                        Map.of("app", name, "kind", "ZookeeperMember"))),
                                PROFILE)));
  }
}
