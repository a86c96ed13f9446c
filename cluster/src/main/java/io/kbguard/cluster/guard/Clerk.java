package io.kbguard.cluster.guard;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.ensemble.safety.Plan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes down what was seen and what was allowed, so that every server goes by it. */
final class Clerk {
  private static final Logger LOG = LoggerFactory.getLogger(Clerk.class);
  private static final int TRIES = 5;

  private final Leases leases;

  Clerk(Leases leases) {
    this.leases = leases;
  }

  /** Notes what the probe has shown. No verdict hangs on that, so a failure is only logged. */
  void note(Look look) {
    orLog(look, () -> leases.write(look.ensemble(), look.held(), look.ledger()));
  }

  /**
   * Clears the members that the changes release, in all of the ensembles or in none.
   *
   * @param inPlace whether only their containers restart
   * @return false if another request has been cleared since the looks began, which outdates them
   */
  boolean clear(List<Look> looks, List<Change> changes, boolean inPlace) {
    List<Look> written = new ArrayList<>();
    try {
      for (Look look : looks) {
        if (!clear(look, namesIn(look, changes, Plan::released), inPlace)) {
          return false;
        }
        written.add(look);
      }
      written.clear();
      return true;
    } finally {
      written.forEach(look -> takeBack(look, namesIn(look, changes, Plan::released)));
    }
  }

  /** A member that is down is cleared too, since it may be back before it is taken down. */
  private boolean clear(Look look, Set<String> pods, boolean inPlace) {
    if (pods.isEmpty() || look.ensemble().isStopped()) {
      note(look);
      return true;
    }
    Ledger ledger =
        look.ledger().clearing(look.ensemble(), pods, look.up(), inPlace, Instant.now());
    Leases.Held held = look.held();
    try {
      for (int tries = 0;
          tries < TRIES && held.ledger().clearsNoMoreThan(look.held().ledger());
          tries++) {
        if (leases.write(look.ensemble(), held, ledger.withOverridesOf(held.ledger()))) {
          return true;
        }
        held = leases.read(look.ensemble());
      }
      return false;
    } catch (KubernetesClientException e) {
      // A repair does not wait for the Lease.
      if (Collections.disjoint(pods, look.up())) {
        return true;
      }
      throw e;
    }
  }

  private void takeBack(Look look, Set<String> pods) {
    orLog(
        look,
        () ->
            leases.update(
                look.ensemble(),
                ledger -> {
                  Map<String, Ledger.Clearance> entries = new HashMap<>(ledger.cleared());
                  entries.keySet().removeAll(pods);
                  entries.putAll(Maps.filterKeys(look.ledger().cleared(), pods::contains));
                  return ledger.withCleared(entries);
                }));
  }

  /** Clears the members of an overridden request, and waives the roll that follows an update. */
  void force(Look look, List<Change> changes, boolean inPlace, Optional<Revision> update) {
    Ensemble ensemble = look.ensemble();
    Instant now = Instant.now();
    note(look);
    orLog(
        look,
        () ->
            leases.update(
                ensemble,
                stored -> {
                  Ledger ledger =
                      stored.clearing(
                          ensemble,
                          namesIn(look, changes, Plan::released),
                          look.up(),
                          inPlace,
                          now);
                  return update
                      .map(
                          each ->
                              ledger.waiving(
                                  ensemble, namesIn(look, changes, Plan::down), each, now))
                      .orElse(ledger);
                }));
  }

  private static void orLog(Look look, Runnable write) {
    try {
      write.run();
    } catch (KubernetesClientException e) {
      LOG.warn(
          "Could not write the Lease of {}/{}: {}",
          look.ensemble().namespace(),
          look.ensemble().name(),
          ApiFailure.describe(e));
    }
  }

  private static Set<String> namesIn(
      Look look, List<Change> changes, Function<Plan, Set<String>> part) {
    return Change.plansFor(look.ensemble(), changes)
        .flatMap(plan -> part.apply(plan).stream())
        .collect(Collectors.toSet());
  }
}
