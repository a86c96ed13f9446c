package io.kbguard.cluster.guard;

import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Reason;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Reads a change of replicas in a ZookeeperCluster of the Pravega operator. */
final class PravegaCases {
  private static final int DEFAULT_REPLICAS = 3;

  private final PravegaEnsembles ensembles;
  private final Prober prober;

  PravegaCases(Api api, Prober prober) {
    ensembles = new PravegaEnsembles(api);
    this.prober = prober;
  }

  static boolean resizes(AdmissionRequest review) {
    return review.oldObject().isObject()
        && replicas(review.object()) != replicas(review.oldObject())
        && !Api.isDeleting(review.object());
  }

  Optional<Case> read(AdmissionRequest review) throws InterruptedException {
    int replicas = replicas(review.object());
    // A return to the StatefulSet's own size backs out of a change that is stuck.
    Optional<Ensemble> found =
        (resizes(review)
                ? ensembles.named(review.namespace(), review.name())
                : Optional.<Ensemble>empty())
            .filter(ensemble -> ensemble.wanted().size() != replicas);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Ensemble ensemble = found.get();
    List<String> running = ensemble.wanted();
    List<String> next = ensemble.podsUnder(sized(replicas));
    Plan plan =
        next.size() > running.size()
            ? Plan.of("scale-out", Plan.Kind.ROUTINE)
                .adding(next.subList(running.size(), next.size()))
            : Plan.of("scale-in", Plan.Kind.ROUTINE)
                .removing(running.subList(next.size(), running.size()));
    return Optional.of(
        Case.applied(
            review,
            review.subResource().isEmpty() ? review.object() : ensemble.owner(),
            Case.Guarded.of(ensemble),
            List.of(new Change(ensemble, plan)),
            Ruling.about(ensemble, sizeZnode(ensemble, plan))));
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
