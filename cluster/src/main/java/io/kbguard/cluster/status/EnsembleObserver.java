package io.kbguard.cluster.status;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kbguard.cluster.Meters;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.DefinitionProfiles;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/**
 * Finds out how ensembles are. It asks their engines, and adds what the pods and the Lease show.
 */
public final class EnsembleObserver {
  private static final Duration FOR_EVER = Duration.ofDays(1);
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kbguard-observer-%d").build());

  private final EngineProber prober;
  private final FailoverArbiters arbiters;
  private final DefinitionProfiles profiles;
  private final Function<Ensemble, LedgerStore.StoredLedger> ledgers;
  private final Meters meters;
  private final LeaderHistory history = new LeaderHistory();

  public EnsembleObserver(
      EnsembleReader ensembles,
      EngineProber prober,
      Function<Ensemble, LedgerStore.StoredLedger> ledgers,
      Meters meters) {
    this.prober = prober;
    arbiters = new FailoverArbiters(ensembles, prober);
    profiles = ensembles.profiles();
    this.ledgers = ledgers;
    this.meters = meters;
  }

  /**
   * Observes some ensembles side by side, the first on the caller's own thread.
   *
   * @param plans those that will be judged for an ensemble, which tell the probe what to ask
   */
  public List<Observation> observe(List<Ensemble> ensembles, Function<Ensemble, List<Plan>> plans)
      throws InterruptedException {
    List<FutureTask<Observation>> tasks =
        ensembles.stream()
            .map(each -> new FutureTask<>(() -> observe(each, plans.apply(each))))
            .toList();
    tasks.stream().skip(1).forEach(THREADS::execute);
    tasks.stream().findFirst().ifPresent(FutureTask::run);
    List<Observation> observations = new ArrayList<>();
    try {
      for (FutureTask<Observation> task : tasks) {
        observations.add(task.get());
      }
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, InterruptedException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(e);
    }
    return observations;
  }

  private Observation observe(Ensemble ensemble, List<Plan> plans) throws InterruptedException {
    Instant start = Instant.now();
    LedgerStore.StoredLedger stored = ledgers.apply(ensemble);
    Set<String> newcomers = Plan.union(plans, Plan::join);
    if (ensemble.isStopped()) {
      return new Observation(ensemble, whenStarted(ensemble, newcomers), stored, stored.ledger());
    }
    String uid = Api.uidOf(ensemble.owner());
    Ledger known = history.recall(uid, stored.ledger());
    Snapshot snapshot = snapshot(ensemble, plans, known);
    boolean presumed = snapshot.presumed().isPresent();
    Instant now = Instant.now();
    Ledger ledger =
        (presumed
                ? known.withHistory(known.answered(), 0, 0)
                : known.afterProbe(snapshot, start, now))
            .settled(ensemble, snapshot, now);
    history.keep(uid, ledger, now);
    Set<String> going = Sets.union(ledger.going(ensemble, now), ensemble.terminating());
    EnsembleStatus status =
        new EnsembleStatus(
            ensemble.name(),
            ensemble.profile().engine(),
            snapshot,
            membership(ensemble.profile(), newcomers),
            ensemble.unready(),
            // With no engine to ask, a member that was let go holds up the next until it is back.
            presumed
                ? Sets.union(
                    Sets.intersection(going, ensemble.where(Pods::isReady)), ledger.awaited())
                : going,
            Sets.union(ensemble.unjoined(), newcomers),
            presumed ? FOR_EVER : ledger.leaderless());
    if (!status.isUnreached()) {
      status
          .failuresTolerated()
          .ifPresent(
              count ->
                  meters.failuresTolerated(
                      ensemble.namespace(), ensemble.name(), status.engine().id(), count));
    }
    return new Observation(ensemble, status, stored, ledger);
  }

  /** An engine that cannot be asked, or has never answered, is judged from its pods. */
  private Snapshot snapshot(Ensemble ensemble, List<Plan> plans, Ledger known)
      throws InterruptedException {
    Snapshot snapshot;
    try {
      snapshot = arbiters.apply(ensemble, prober.ask(ensemble, plans));
    } catch (IOException e) {
      return ReadinessSnapshot.of(ensemble, known.served(), String.valueOf(e.getMessage()));
    }
    if (!snapshot.answered()) {
      meters.probeFailed(ensemble.profile().engine().id());
    }
    if (snapshot.answered() || known.answered()) {
      return snapshot;
    }
    return ReadinessSnapshot.of(
        ensemble,
        known.served(),
        snapshot.members().stream()
            .filter(ProbeFailure::isNotAsked)
            .map(ProbeFailure::causeOf)
            .findFirst()
            .orElse("kbguard has never reached its members; is a NetworkPolicy in the way?"));
  }

  /** A change of size is carried out at the next start, so it is judged for all members up. */
  private EnsembleStatus whenStarted(Ensemble ensemble, Set<String> newcomers) {
    DefinitionProfile profile = ensemble.profile();
    return new EnsembleStatus(
        ensemble.name(),
        profile.engine(),
        ReadinessSnapshot.whenStarted(
            ensemble, profiles.nonVotingJoiners(profile, Set.copyOf(ensemble.wanted()))),
        membership(profile, newcomers),
        Set.of(),
        Set.of(),
        newcomers,
        Duration.ZERO);
  }

  private MembershipPolicy membership(DefinitionProfile profile, Set<String> newcomers) {
    // An operator, or an engine that kbguard does not know, may look after its own member list.
    boolean operated = profile.definition().isEmpty();
    boolean leaves =
        operated
            || profile.engine().equals(UnknownEngine.INSTANCE)
            || profile.action("memberLeave").isPresent();
    MembershipPolicy.Growth growth = MembershipPolicy.Growth.VOTES_FIRST;
    if (operated || profile.hasJoinStep()) {
      growth = MembershipPolicy.Growth.CATCHES_UP_FIRST;
    } else if (!newcomers.isEmpty() && profiles.deadlocks(profile)) {
      growth = MembershipPolicy.Growth.DEADLOCKS;
    }
    return new MembershipPolicy(growth, leaves, profiles.nonVotingJoiners(profile, newcomers));
  }
}
