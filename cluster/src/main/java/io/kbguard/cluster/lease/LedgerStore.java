package io.kbguard.cluster.lease;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.JsonFields;
import java.time.Instant;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** Keeps each ensemble's {@link Ledger} in a Lease, which two servers cannot both write at once. */
public final class LedgerStore {
  private static final String LEDGER = "kbguard.io/ledger";
  private static final int TRIES = 8;

  /** A ledger, and the Lease that it was read from, if there is one. */
  public record StoredLedger(Optional<Lease> lease, Ledger ledger) {
    public static final StoredLedger NONE = new StoredLedger(Optional.empty(), Ledger.EMPTY);
  }

  private final Api api;

  public LedgerStore(Api api) {
    this.api = api;
  }

  public StoredLedger read(Ensemble ensemble) {
    Optional<Lease> lease = leaseOf(ensemble.owner());
    // A Lease may outlive its Component for a moment, and says nothing of a new one of that name.
    return new StoredLedger(
        lease,
        ledgerIn(lease.filter(each -> each.hasOwnerReferenceFor(Api.uidOf(ensemble.owner())))));
  }

  /**
   * Returns the ledger of an InstanceSet's Component, unless that is older than the InstanceSet.
   */
  public Ledger readFor(JsonNode workload) {
    return ledgerIn(
        leaseOf(workload)
            .filter(
                each ->
                    !Instant.parse(each.getMetadata().getCreationTimestamp())
                        .isBefore(Api.createdAt(workload))));
  }

  private Optional<Lease> leaseOf(JsonNode owner) {
    return Optional.ofNullable(
        api.client().leases().inNamespace(Api.namespaceOf(owner)).withName(nameOf(owner)).get());
  }

  private static Ledger ledgerIn(Optional<Lease> lease) {
    return lease
        .map(each -> each.getMetadata().getAnnotations().get(LEDGER))
        .map(text -> Ledger.read(JsonFields.parse(text)))
        .orElse(Ledger.EMPTY);
  }

  /** Returns false if another server has written since {@code stored} was read. */
  public boolean write(Ensemble ensemble, StoredLedger stored, Ledger ledger) {
    if (ledger.equals(stored.ledger())) {
      return true;
    }
    Lease lease =
        new LeaseBuilder(stored.lease().orElseGet(Lease::new))
            .editOrNewMetadata()
            .withName(nameOf(ensemble.owner()))
            .withNamespace(ensemble.namespace())
            .addToLabels("app.kubernetes.io/managed-by", "kbguard")
            .addToAnnotations(LEDGER, ledger.text())
            .withOwnerReferences(referenceTo(ensemble.owner()))
            .endMetadata()
            .withNewSpec()
            .withHolderIdentity(String.join(",", new TreeSet<>(ledger.cleared().keySet())))
            .withLeaseDurationSeconds((int) Ledger.CLEARANCE.toSeconds())
            .endSpec()
            .build();
    Resource<Lease> resource = api.client().resource(lease);
    return Api.unlessOvertaken(stored.lease().isPresent() ? resource::update : resource::create);
  }

  /** Changes the stored ledger, whatever other servers write meanwhile. */
  public void update(Ensemble ensemble, UnaryOperator<Ledger> change) {
    for (int tries = 0; tries < TRIES; tries++) {
      StoredLedger stored = read(ensemble);
      if (write(ensemble, stored, change.apply(stored.ledger()))) {
        return;
      }
    }
    throw new KubernetesClientException("other requests keep changing its Lease");
  }

  private static OwnerReference referenceTo(JsonNode owner) {
    return new OwnerReferenceBuilder()
        .withApiVersion(owner.path("apiVersion").asString(""))
        .withKind(owner.path("kind").asString(""))
        .withName(Api.nameOf(owner))
        .withUid(Api.uidOf(owner))
        .build();
  }

  private static String nameOf(JsonNode owner) {
    return "kbguard-" + Api.nameOf(owner);
  }
}
