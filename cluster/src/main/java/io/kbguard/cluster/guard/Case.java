package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.admission.AdmissionRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * An admission request, as the guards understand it.
 *
 * @param subject the object that gets the Events
 * @param guarded the Cluster or ZookeeperCluster, on which an override needs its verb
 * @param findings what is known without the arithmetic
 * @param waiver finds the override, given the ledgers of the ensembles that change
 * @param grantees the ensembles for which an override on the subject is to count later
 */
record Case(
    JsonNode subject,
    Guarded guarded,
    Moment moment,
    List<Change> changes,
    Ruling findings,
    Function<List<Ledger>, Optional<Waiver>> waiver,
    List<Ensemble> grantees) {

  /** Returns the case of a write that takes effect at once, and may set an override for itself. */
  static Case applied(
      AdmissionRequest write,
      JsonNode subject,
      Guarded guarded,
      List<Change> changes,
      Ruling findings) {
    return new Case(
        subject,
        guarded,
        Moment.APPLIED,
        changes,
        findings,
        ledgers -> OverrideAnnotation.setBy(write).map(Waiver::asked),
        List.of());
  }

  /** Returns the case of a write that only sets an override for later requests, if it does. */
  static Optional<Case> annotated(AdmissionRequest write, Ensemble ensemble) {
    return OverrideAnnotation.setBy(write)
        .map(
            reason ->
                new Case(
                    write.object(),
                    Guarded.of(ensemble),
                    Moment.ANNOTATED,
                    List.of(),
                    Ruling.SAFE,
                    ledgers -> Optional.of(Waiver.asked(reason)),
                    List.of(ensemble)));
  }

  Case overriddenBy(Function<List<Ledger>, Optional<Waiver>> other) {
    return new Case(subject, guarded, moment, changes, findings, other, grantees);
  }

  /** The name of an object in the request's namespace. */
  record Guarded(ResourceDefinitionContext type, String name) {
    static Guarded cluster(String name) {
      return new Guarded(Kinds.CLUSTERS, name);
    }

    static Guarded of(Ensemble ensemble) {
      return PravegaEnsembles.isOne(ensemble)
          ? new Guarded(Kinds.PRAVEGA, ensemble.name())
          : cluster(ensemble.cluster());
    }
  }

  /** When the changes take effect, and who waits for the answer. */
  enum Moment {
    /** An override is put on a pod or a workload. Nothing changes yet, and nothing is refused. */
    ANNOTATED,
    /** A request is stored. It will be judged again when it starts. */
    STORED,
    /** The manager starts a request. Nobody reads a denial, so it needs an Event. */
    STARTED,
    /** A spec is changed, with effect at once. */
    APPLIED,
    /** One pod goes down, and whoever asks will ask again. */
    POD
  }

  /**
   * An override.
   *
   * @param reason the user's own words
   * @param granted whether it needs nothing of the present requester, who is the manager
   */
  record Waiver(String reason, boolean granted) {
    static Waiver asked(String reason) {
      return new Waiver(reason, false);
    }

    /** Returns a stored override, if a server saw that its author held the verb. */
    static Optional<Waiver> storedOn(JsonNode object, List<Ledger> ledgers, boolean granted) {
      return OverrideAnnotation.on(object)
          .filter(reason -> ledgers.stream().allMatch(ledger -> ledger.grants(object)))
          .map(reason -> new Waiver(reason, granted));
    }
  }
}
