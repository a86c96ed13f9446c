package io.kbguard.cluster.guard;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.cluster.lease.ProposedUpdate;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.Plan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes down what was seen and what was allowed, so that every server goes by it. */
final class Clearances {
  private static final Logger LOG = LoggerFactory.getLogger(Clearances.class);
  private static final int TRIES = 5;

  private final LedgerStore leases;

  Clearances(LedgerStore leases) {
    this.leases = leases;
  }

  /** Notes what the probe has shown. No verdict hangs on that, so a failure is only logged. */
  void note(Observation observation) {
    orLog(
        observation,
        () -> leases.write(observation.ensemble(), observation.stored(), observation.ledger()));
  }

  /**
   * Clears the members that the plans release, in all of the ensembles or in none.
   *
   * @param inPlace whether only their containers restart
   * @return false if another request has been cleared since they were observed, which outdates them
   */
  boolean clear(List<Observation> observations, Disruption disruption, boolean inPlace) {
    List<Observation> written = new ArrayList<>();
    try {
      for (Observation observation : observations) {
        if (!clear(observation, namesIn(observation, disruption, Plan::released), inPlace)) {
          return false;
        }
        written.add(observation);
      }
      if (neighbourWasCleared(observations, disruption)) {
        return false;
      }
      written.clear();
      return true;
    } finally {
      written.forEach(
          observation -> takeBack(observation, namesIn(observation, disruption, Plan::released)));
    }
  }

  /**
   * Each Component has a Lease of its own. Of two requests that clear members of one ensemble in
   * two Components, the later one to write sees the other's entry here.
   */
  private boolean neighbourWasCleared(List<Observation> observations, Disruption disruption) {
    Predicate<Ensemble> releases =
        each -> !Plan.union(disruption.plansFor(each), Plan::released).isEmpty();
    Set<String> seen = new HashSet<>();
    return observations.stream()
        .filter(each -> releases.test(each.ensemble()))
        .filter(each -> !Collections.disjoint(namesIn(each, disruption, Plan::released), each.up()))
        .flatMap(each -> each.neighbours().stream())
        .filter(each -> !releases.test(each.ensemble()) && seen.add(each.ensemble().name()))
        .anyMatch(
            each ->
                !leases.read(each.ensemble()).ledger().clearsNoMoreThan(each.stored().ledger()));
  }

  /** A member that is down is cleared too, since it may be back before it is taken down. */
  private boolean clear(Observation observation, Set<String> pods, boolean inPlace) {
    if (pods.isEmpty() || observation.ensemble().isStopped()) {
      note(observation);
      return true;
    }
    Ledger ledger =
        observation
            .ledger()
            .clearing(observation.ensemble(), pods, observation.up(), inPlace, Instant.now());
    LedgerStore.StoredLedger stored = observation.stored();
    try {
      for (int tries = 0;
          tries < TRIES && stored.ledger().clearsNoMoreThan(observation.stored().ledger());
          tries++) {
        if (leases.write(observation.ensemble(), stored, ledger.withOverridesOf(stored.ledger()))) {
          return true;
        }
        stored = leases.read(observation.ensemble());
      }
      return false;
    } catch (KubernetesClientException e) {
      // A repair does not wait for the Lease.
      if (Collections.disjoint(pods, observation.up())) {
        return true;
      }
      throw e;
    }
  }

  private void takeBack(Observation observation, Set<String> pods) {
    orLog(
        observation,
        () ->
            leases.update(
                observation.ensemble(),
                ledger -> {
                  Map<String, Ledger.Clearance> entries = new HashMap<>(ledger.cleared());
                  entries.keySet().removeAll(pods);
                  entries.putAll(Maps.filterKeys(observation.ledger().cleared(), pods::contains));
                  return ledger.withCleared(entries);
                }));
  }

  /** Clears the members of an overridden request, and waives the roll that follows an update. */
  void force(
      Observation observation,
      Disruption disruption,
      boolean inPlace,
      Optional<ProposedUpdate> update) {
    Ensemble ensemble = observation.ensemble();
    Instant now = Instant.now();
    note(observation);
    orLog(
        observation,
        () ->
            leases.update(
                ensemble,
                current -> {
                  Ledger ledger =
                      current.clearing(
                          ensemble,
                          namesIn(observation, disruption, Plan::released),
                          observation.up(),
                          inPlace,
                          now);
                  return update
                      .map(
                          each ->
                              ledger.waiving(
                                  ensemble,
                                  namesIn(observation, disruption, Plan::down),
                                  each,
                                  now))
                      .orElse(ledger);
                }));
  }

  private static void orLog(Observation observation, Runnable write) {
    try {
      write.run();
    } catch (KubernetesClientException e) {
      LOG.warn(
          "Could not write the Lease of {}/{}: {}",
          observation.ensemble().namespace(),
          observation.ensemble().name(),
          ApiFailure.describe(e));
    }
  }

  private static Set<String> namesIn(
      Observation observation, Disruption disruption, Function<Plan, Set<String>> part) {
    return Plan.union(disruption.plansFor(observation.ensemble()), part);
  }
}
