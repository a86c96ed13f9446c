package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps each ensemble's {@link Ledger} in a Lease, which two servers cannot both write at once. */
final class Leases {
  private static final String LEDGER = "kbguard.io/ledger";
  private static final int TRIES = 8;

  /** A ledger, and the Lease that it was read from, if there is one. */
  record Held(Optional<JsonNode> lease, Ledger ledger) {
    static final Held NONE = new Held(Optional.empty(), Ledger.EMPTY);
  }

  private final Api api;

  Leases(Api api) {
    this.api = api;
  }

  Held read(Ensemble ensemble) {
    Optional<JsonNode> lease = api.get(Kinds.LEASES, ensemble.namespace(), nameOf(ensemble));
    // A Lease may outlive its Component for a moment, and says nothing of a new one of that name.
    return new Held(
        lease,
        lease
            .filter(
                each ->
                    each.at("/metadata/ownerReferences/0/uid")
                        .asString("")
                        .equals(Api.uidOf(ensemble.owner())))
            .map(each -> Ledger.read(Kinds.jsonAnnotation(each, LEDGER)))
            .orElse(Ledger.EMPTY));
  }

  /** Returns false if another server has written since {@code held} was read. */
  boolean write(Ensemble ensemble, Held held, Ledger ledger) {
    if (ledger.equals(held.ledger())) {
      return true;
    }
    ObjectNode lease =
        Kinds.copyOf(held.lease().orElseGet(JsonNodeFactory.instance::objectNode))
            .put("apiVersion", "coordination.k8s.io/v1")
            .put("kind", "Lease");
    ObjectNode metadata =
        lease
            .withObjectProperty("metadata")
            .put("name", nameOf(ensemble))
            .put("namespace", ensemble.namespace());
    metadata.withObjectProperty("labels").put("app.kubernetes.io/managed-by", "kbguard");
    metadata.withObjectProperty("annotations").put(LEDGER, ledger.text());
    metadata
        .putArray("ownerReferences")
        .addObject()
        .put("apiVersion", ensemble.owner().path("apiVersion").asString(""))
        .put("kind", ensemble.owner().path("kind").asString(""))
        .put("name", ensemble.name())
        .put("uid", Api.uidOf(ensemble.owner()));
    lease
        .putObject("spec")
        .put("holderIdentity", String.join(",", new TreeSet<>(ledger.cleared().keySet())))
        .put("leaseDurationSeconds", Ledger.CLEARANCE.toSeconds());
    return held.lease().isPresent()
        ? api.replace(Kinds.LEASES, lease)
        : api.create(Kinds.LEASES, lease);
  }

  /** Changes the stored ledger, whatever other servers write meanwhile. */
  void update(Ensemble ensemble, UnaryOperator<Ledger> change) {
    for (int tries = 0; tries < TRIES; tries++) {
      Held held = read(ensemble);
      if (write(ensemble, held, change.apply(held.ledger()))) {
        return;
      }
    }
    throw new KubernetesClientException("other requests keep changing its Lease");
  }

  private static String nameOf(Ensemble ensemble) {
    return "kbguard-" + ensemble.name();
  }
}
