package io.kbguard.cluster.status;

import com.google.common.collect.Sets;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An ensemble's objects, and how it was found to be.
 *
 * @param stored the Lease as it was before the probe
 * @param ledger what is known after the probe
 */
public record Observation(
    Ensemble ensemble,
    EnsembleStatus status,
    LedgerStore.StoredLedger stored,
    Ledger ledger,
    List<Neighbour> neighbours) {
  /** Another Component of the same ensemble, and its Lease as it was before the probe. */
  public record Neighbour(Ensemble ensemble, LedgerStore.StoredLedger stored) {}

  /** Returns the same, with those of some pods going that belong to its neighbours. */
  public Observation alongside(Set<String> released) {
    return withGoing(
        Sets.union(status.going(), Sets.intersection(released, status.snapshot().neighbours())));
  }

  /** Returns the same, with just these pods going. */
  public Observation withGoing(Set<String> going) {
    return new Observation(ensemble, status.withGoing(going), stored, ledger, neighbours);
  }

  /** Returns the verdict on a plan, in words that name the ensemble. */
  public Verdict judge(Plan plan) {
    return ensemble
        .profile()
        .guarded()
        .precondition(ensemble, status, plan)
        .and(() -> Safety.judge(status, plan))
        .and(() -> Verdict.warn(StalledActions.warnings(ensemble, status, plan)))
        .about(ensemble.name());
  }

  /** Returns the members that are not known to be down. */
  public Set<String> up() {
    return status.where(member -> !status.isDead(member)).stream()
        .map(MemberStatus::name)
        .collect(Collectors.toSet());
  }

  /** Whether the ledger holds something that only further probes can keep true. */
  public boolean needsRecheck() {
    return ledger.leaderlessSince() > 0
        || (status.snapshot().presumed().isPresent() && !ledger.awaited().isEmpty());
  }
}
