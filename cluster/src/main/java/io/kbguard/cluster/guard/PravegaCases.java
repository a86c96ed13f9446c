package io.kbguard.cluster.guard;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Reads a change of replicas in a ZookeeperCluster of the Pravega operator. */
final class PravegaCases {
  private static final int DEFAULT_REPLICAS = 3;
  private static final Profile PROFILE =
      new Profile(EngineType.ZOOKEEPER, "zookeeper", Optional.empty());

  private final Api api;
  private final Prober prober;

  PravegaCases(Api api, Prober prober) {
    this.api = api;
    this.prober = prober;
  }

  Optional<Case> read(Request review) throws InterruptedException {
    int replicas = replicas(review.object());
    if (!review.oldObject().isObject()
        || replicas == replicas(review.oldObject())
        || Api.isDeleting(review.object())) {
      return Optional.empty();
    }
    String name = review.name();
    Optional<JsonNode> owner =
        review.subResource().isEmpty()
            ? Optional.of(review.object())
            : api.get(Kinds.PRAVEGA, review.namespace(), name);
    Optional<JsonNode> workload = api.get(Kinds.STATEFUL_SETS, review.namespace(), name);
    // A return to the StatefulSet's own size backs out of a change that is stuck.
    if (owner.isEmpty()
        || workload.isEmpty()
        || replicas == workload.get().at("/spec/replicas").asInt(1)) {
      return Optional.empty();
    }
    List<String> running =
        new Workload(workload.get()).podNames(sized(workload.get().at("/spec/replicas").asInt(1)));
    List<String> next = new Workload(workload.get()).podNames(sized(replicas));
    Ensemble ensemble =
        new Ensemble(
            owner.get(),
            workload.get(),
            running,
            Ensembles.byName(
                api.list(
                    Api.PODS, review.namespace(), Map.of("app", name, "kind", "ZookeeperMember"))),
            PROFILE);
    Plan plan =
        next.size() > running.size()
            ? Plan.of("scale-out", Plan.Kind.ROUTINE)
                .adding(next.subList(running.size(), next.size()))
            : Plan.of("scale-in", Plan.Kind.ROUTINE)
                .removing(running.subList(next.size(), running.size()));
    return Optional.of(
        new Case(
            owner.get(),
            new Case.Guarded(Kinds.PRAVEGA, name),
            Case.Moment.APPLIED,
            List.of(new Change(ensemble, plan)),
            Ruling.about(ensemble, sizeZnode(ensemble, plan)),
            () -> Case.Waiver.setBy(review)));
  }

  /**
   * The operator reads this znode before it resizes, and writes it only once all pods are Ready.
   */
  private Judgement sizeZnode(Ensemble ensemble, Plan plan) throws InterruptedException {
    String path = "/zookeeper-operator/" + ensemble.name();
    Optional<Boolean> exists = prober.hasZnode(ensemble, path);
    if (exists.orElse(ensemble.owner().at("/status/metaRootCreated").asBoolean(false))) {
      return Judgement.SAFE;
    }
    return Judgement.deny(
        Reason.SIZE_ZNODE,
        "%s would leave the operator stuck for good: %s"
            .formatted(
                plan.action(),
                exists.isPresent()
                    ? "its size znode " + path + " does not exist"
                    : "no member could be asked for its size znode "
                        + path
                        + ", and status.metaRootCreated is not set"),
        "Keep "
            + ensemble.wanted().size()
            + " replicas until all are Ready and the operator has written it");
  }

  private static JsonNode sized(int replicas) {
    return JsonNodeFactory.instance.objectNode().put("replicas", replicas);
  }

  private static int replicas(JsonNode object) {
    int replicas = object.at("/spec/replicas").asInt(0);
    return replicas <= 0 ? DEFAULT_REPLICAS : replicas;
  }
}
