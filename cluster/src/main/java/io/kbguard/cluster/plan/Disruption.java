package io.kbguard.cluster.plan;

import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.admission.AccessReviews;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.OverrideAnnotation;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * What an admission request would do to some ensembles, as the guards understand it.
 *
 * @param subject the object that gets the Events
 * @param guarded the Cluster or another operator's object, on which an override needs its verb
 * @param known the verdict on what needs no snapshot
 * @param override finds the override, given the ledgers of the ensembles that change
 * @param concerned the ensembles that the subject names, for which its override is to count later
 */
public record Disruption(
    JsonNode subject,
    GuardedObject guarded,
    Moment moment,
    List<EnsemblePlan> plans,
    Verdict known,
    Function<List<Ledger>, Optional<GuardOverride>> override,
    List<Ensemble> concerned) {

  /** Returns a write that takes effect at once, and may set an override for itself. */
  static Disruption applied(
      AdmissionRequest write,
      JsonNode subject,
      GuardedObject guarded,
      List<EnsemblePlan> plans,
      Verdict known) {
    return new Disruption(
        subject,
        guarded,
        Moment.APPLIED,
        plans,
        known,
        ledgers -> OverrideAnnotation.setBy(write).map(GuardOverride::asked),
        List.of());
  }

  /** Returns a write that only sets an override for later requests, if it does. */
  static Optional<Disruption> annotated(AdmissionRequest write, Ensemble ensemble) {
    return OverrideAnnotation.setBy(write)
        .map(
            reason ->
                new Disruption(
                    write.object(),
                    GuardedObject.of(ensemble),
                    Moment.ANNOTATED,
                    List.of(),
                    Verdict.SAFE,
                    ledgers -> Optional.of(GuardOverride.asked(reason)),
                    List.of(ensemble)));
  }

  /** Returns the ensembles that have a plan. */
  public List<Ensemble> ensembles() {
    Set<String> names = new HashSet<>();
    return plans.stream()
        .map(EnsemblePlan::ensemble)
        .filter(ensemble -> names.add(ensemble.name()))
        .toList();
  }

  public List<Plan> plansFor(Ensemble ensemble) {
    return plans.stream()
        .filter(each -> each.ensemble().name().equals(ensemble.name()))
        .map(EnsemblePlan::plan)
        .toList();
  }

  Disruption overriddenBy(Function<List<Ledger>, Optional<GuardOverride>> other) {
    return new Disruption(subject, guarded, moment, plans, known, other, concerned);
  }

  /** The name of an object in the request's namespace. */
  public record GuardedObject(ResourceDefinitionContext type, String name) {
    public static final String OVERRIDE_VERB = "override";

    /** Returns what a user must be allowed, to override a guard of this object. */
    public ResourceAttributes overriding(String namespace) {
      return AccessReviews.action(OVERRIDE_VERB, type)
          .withNamespace(namespace)
          .withName(name)
          .build();
    }

    static GuardedObject cluster(String name) {
      return new GuardedObject(ResourceTypes.CLUSTERS, name);
    }

    static GuardedObject of(Ensemble ensemble) {
      return ensemble
          .profile()
          .operator()
          .map(operator -> new GuardedObject(operator.type(), ensemble.name()))
          .orElseGet(() -> cluster(ensemble.cluster()));
    }
  }

  /** When the changes take effect, and who waits for the answer. */
  public enum Moment {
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
  public record GuardOverride(String reason, boolean granted) {
    static GuardOverride asked(String reason) {
      return new GuardOverride(reason, false);
    }

    /** Returns a stored override, if a server saw that its author held the verb. */
    public static Optional<GuardOverride> storedOn(
        JsonNode object, List<Ledger> ledgers, boolean granted) {
      return OverrideAnnotation.on(object)
          .filter(reason -> ledgers.stream().allMatch(ledger -> ledger.grants(object)))
          .map(reason -> new GuardOverride(reason, granted));
    }
  }
}
