package io.kbguard.cluster.guard;

import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Situation;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * One look at an ensemble.
 *
 * @param held the Lease as it was before the probe
 * @param ledger what is known after the probe
 */
record Look(Ensemble ensemble, Health health, Leases.Held held, Ledger ledger) {
  Judgement judge(Plan plan) {
    return health
        .judge(plan)
        .and(() -> new Judgement(Optional.empty(), Stalls.warnings(ensemble, health, plan)));
  }

  /** Returns the same look, after another server has written the Lease. */
  Look overtakenBy(Leases.Held newer) {
    Situation old = health.situation();
    Set<String> going = new HashSet<>(old.going());
    // What was cleared since the probe began may have gone down unseen.
    newer
        .ledger()
        .cleared()
        .forEach(
            (pod, entry) -> {
              if (!entry.equals(held.ledger().cleared().get(pod))) {
                going.add(pod);
              }
            });
    return new Look(
        ensemble,
        new Health(health.name(), health.engine(), old.withGoing(going), health.presumed()),
        newer,
        newer
            .ledger()
            .withHistory(ledger.answered() || newer.ledger().answered(), ledger.leaderlessSince()));
  }
}
