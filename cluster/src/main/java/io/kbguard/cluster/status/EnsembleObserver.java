package io.kbguard.cluster.status;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kbguard.cluster.Meters;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds out how ensembles are. It asks their engines, and adds what the pods and the Lease show.
 */
public final class EnsembleObserver {
  private static final Duration FOR_EVER = Duration.ofDays(1);
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("kbguard-observer-%d").build());

  private final EnsembleReader reader;
  private final EngineProber prober;
  private final FailoverArbiters arbiters;
  private final MembershipPolicies policies;
  private final Function<Ensemble, LedgerStore.StoredLedger> ledgers;
  private final Meters meters;
  private final LeaderHistory history = new LeaderHistory();

  /** What one probe has shown, or else why none could be made. */
  private record Answer(Optional<Snapshot> snapshot, String failure, Instant start) {}

  public EnsembleObserver(
      EnsembleReader ensembles,
      EngineProber prober,
      Function<Ensemble, LedgerStore.StoredLedger> ledgers,
      Meters meters) {
    reader = ensembles;
    this.prober = prober;
    arbiters = new FailoverArbiters(ensembles, prober);
    policies = new MembershipPolicies(ensembles.profiles());
    this.ledgers = ledgers;
    this.meters = meters;
  }

  /**
   * Observes some Components side by side, the first on the caller's own thread. Those that share
   * an engine are probed once.
   *
   * @param plans those that will be judged for an ensemble, which tell the probe what to ask
   */
  public List<Observation> observe(List<Ensemble> ensembles, Function<Ensemble, List<Plan>> plans)
      throws InterruptedException {
    List<FutureTask<List<Observation>>> tasks =
        groupsOf(ensembles).stream()
            .map(group -> new FutureTask<>(() -> observeGroup(group, plans)))
            .toList();
    tasks.stream().skip(1).forEach(THREADS::execute);
    tasks.stream().findFirst().ifPresent(FutureTask::run);
    List<Observation> observations = new ArrayList<>();
    try {
      for (FutureTask<List<Observation>> task : tasks) {
        observations.addAll(task.get());
      }
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, InterruptedException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(e);
    }
    return observations;
  }

  private static List<List<Ensemble>> groupsOf(List<Ensemble> ensembles) {
    List<List<Ensemble>> groups = new ArrayList<>();
    for (Ensemble ensemble : ensembles) {
      groups.stream()
          .filter(group -> !ensemble.isStopped() && !group.get(0).isStopped())
          .filter(group -> group.get(0).sharesEngineWith(ensemble))
          .findFirst()
          .ifPresentOrElse(
              group -> group.add(ensemble), () -> groups.add(new ArrayList<>(List.of(ensemble))));
    }
    return groups;
  }

  private List<Observation> observeGroup(List<Ensemble> asked, Function<Ensemble, List<Plan>> plans)
      throws InterruptedException {
    Ensemble first = asked.get(0);
    if (first.isStopped()) {
      LedgerStore.StoredLedger stored = ledgers.apply(first);
      return List.of(
          new Observation(
              first, whenStarted(first, plans.apply(first)), stored, stored.ledger(), List.of()));
    }
    Instant start = Instant.now();
    List<Observation.Neighbour> parts =
        withNeighbours(asked).stream()
            .map(each -> new Observation.Neighbour(each, ledgers.apply(each)))
            .toList();
    Answer answer;
    try {
      Snapshot snapshot =
          prober.ask(parts.stream().map(Observation.Neighbour::ensemble).toList(), plans);
      answer = new Answer(Optional.of(arbiters.apply(first, snapshot)), "", start);
      if (!snapshot.answered()) {
        meters.probeFailed(first.profile().engine().id());
      }
    } catch (IOException e) {
      answer = new Answer(Optional.empty(), String.valueOf(e.getMessage()), start);
    }
    List<Observation> observations = new ArrayList<>();
    for (int index = 0; index < asked.size(); index++) {
      List<Observation.Neighbour> others = new ArrayList<>(parts);
      observations.add(observation(others.remove(index), others, answer, plans));
    }
    return observations;
  }

  /** Returns some Components, followed by the others that share their engine. */
  private List<Ensemble> withNeighbours(List<Ensemble> asked) {
    Ensemble first = asked.get(0);
    if (!first.profile().engine().spansComponents()) {
      return asked;
    }
    Set<String> names = asked.stream().map(Ensemble::name).collect(Collectors.toSet());
    return Stream.concat(
            asked.stream(),
            reader.of(first.namespace(), first.cluster()).stream()
                .filter(each -> first.sharesEngineWith(each) && !names.contains(each.name()))
                .filter(each -> !each.isEnding() || !each.pods().isEmpty()))
        .toList();
  }

  private Observation observation(
      Observation.Neighbour own,
      List<Observation.Neighbour> others,
      Answer answer,
      Function<Ensemble, List<Plan>> plans) {
    Ensemble ensemble = own.ensemble();
    String uid = Api.uidOf(ensemble.owner());
    Ledger known = history.recall(uid, own.stored().ledger());
    Snapshot snapshot = snapshot(ensemble, answer, known);
    boolean presumed = snapshot.presumed().isPresent();
    Instant now = Instant.now();
    Ledger ledger =
        (presumed
                ? known.withHistory(known.answered(), 0, 0)
                : known.afterProbe(snapshot, answer.start(), now))
            .settled(ensemble, snapshot, now);
    history.keep(uid, ledger, now);
    Set<String> going =
        new HashSet<>(Sets.union(ledger.going(ensemble, now), ensemble.terminating()));
    Set<String> unready = new HashSet<>(ensemble.unready());
    Set<String> unjoined =
        new HashSet<>(
            Sets.union(ensemble.unjoined(), Plan.union(plans.apply(ensemble), Plan::join)));
    Set<String> foreign = new HashSet<>();
    List<Observation.Neighbour> neighbours = presumed ? List.of() : others;
    for (Observation.Neighbour each : neighbours) {
      Ensemble other = each.ensemble();
      Set<String> newcomers = Plan.union(plans.apply(other), Plan::join);
      going.addAll(Sets.union(each.stored().ledger().going(other, now), other.terminating()));
      unready.addAll(other.unready());
      unjoined.addAll(Sets.union(other.unjoined(), newcomers));
      foreign.addAll(Sets.union(Set.copyOf(other.names()), newcomers));
    }
    EnsembleStatus status =
        new EnsembleStatus(
            ensemble.name(),
            ensemble.profile().engine(),
            neighbours.isEmpty()
                ? snapshot
                : snapshot.narrowedTo(Set.copyOf(ensemble.names()), foreign),
            policies.of(ensemble, plans.apply(ensemble)),
            unready,
            // With no engine to ask, a member that was let go holds up the next until it is back.
            presumed
                ? Sets.union(
                    Sets.intersection(going, ensemble.where(Pods::isReady)), ledger.awaited())
                : going,
            unjoined,
            presumed ? FOR_EVER : ledger.leaderless());
    if (!status.isUnreached()) {
      status
          .failuresTolerated()
          .ifPresent(
              count ->
                  meters.failuresTolerated(
                      ensemble.namespace(), ensemble.name(), status.engine().id(), count));
    }
    return new Observation(ensemble, status, own.stored(), ledger, neighbours);
  }

  /** An engine that cannot be asked, or has never answered, is judged from its pods. */
  private static Snapshot snapshot(Ensemble ensemble, Answer answer, Ledger known) {
    if (answer.snapshot().isEmpty()) {
      return ReadinessSnapshot.of(ensemble, known.served(), answer.failure());
    }
    Snapshot snapshot = answer.snapshot().get();
    DefinitionProfile profile = ensemble.profile();
    if (snapshot.status() == Snapshot.Status.SPLIT
        && profile.guarded().mayRunUnreplicated()
        && profile.spec().get("roles").items().isEmpty()
        && snapshot.members().stream()
            .allMatch(member -> member.leads() || !member.state().answered())) {
      return ReadinessSnapshot.of(ensemble, known.served(), "its servers do not replicate");
    }
    return snapshot.answered() || known.answered()
        ? snapshot
        : ReadinessSnapshot.of(ensemble, known.served(), whyUnreached(snapshot));
  }

  private static String whyUnreached(Snapshot snapshot) {
    Optional<String> notAsked =
        snapshot.members().stream()
            .filter(ProbeFailure::isNotAsked)
            .map(ProbeFailure::causeOf)
            .findFirst();
    return notAsked.orElseGet(
        () ->
            "kbguard has never reached its members"
                + snapshot.members().stream()
                    .filter(
                        member ->
                            member.state() == MemberStatus.State.SILENT
                                && !ProbeFailure.TIMEOUT.describes(member))
                    .map(member -> " (" + member.name() + ": " + member.detail() + ")")
                    .findFirst()
                    .orElse("; is a NetworkPolicy in the way?"));
  }

  /** A change of size is carried out at the next start, so it is judged for all members up. */
  private EnsembleStatus whenStarted(Ensemble ensemble, List<Plan> plans) {
    DefinitionProfile profile = ensemble.profile();
    return new EnsembleStatus(
        ensemble.name(),
        profile.engine(),
        ReadinessSnapshot.whenStarted(
            ensemble, reader.profiles().nonVotingJoiners(profile, Set.copyOf(ensemble.wanted()))),
        policies.of(ensemble, plans),
        Set.of(),
        Set.of(),
        Plan.union(plans, Plan::join),
        Duration.ZERO);
  }
}
