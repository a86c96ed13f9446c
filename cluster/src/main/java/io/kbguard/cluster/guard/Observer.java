package io.kbguard.cluster.guard;

import com.google.common.collect.Sets;
import io.kbguard.cluster.Meters;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.probe.Silence;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Situation;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Traits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Looks at ensembles: it asks the engines, all at once, and adds what is known from before. */
final class Observer {

  private static final Duration FOR_EVER = Duration.ofDays(1);
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "kbguard-look");
            thread.setDaemon(true);
            return thread;
          });

  private final Prober prober;
  private final Profiles profiles;
  private final Function<Ensemble, Leases.Held> leases;
  private final Meters meters;

  private final Memory memory = new Memory();

  Observer(
      Prober prober, Profiles profiles, Function<Ensemble, Leases.Held> leases, Meters meters) {
    this.prober = prober;
    this.profiles = profiles;
    this.leases = leases;
    this.meters = meters;
  }

  /** Loads the engines' clients in the background, which takes longer than a probe may. */
  static void warmUp() {
    THREADS.execute(
        () -> {
          try {
            for (EngineType engine : List.of(EngineType.ETCD, EngineType.ZOOKEEPER)) {
              engine
                  .probe(Optional.empty(), Optional.empty(), List.of(), false)
                  .ask(List.of(), Duration.ofMillis(1));
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
  }

  /** Returns a look at each ensemble, in order. The changes tell which pods are still to come. */
  List<Look> look(List<Ensemble> ensembles, List<Change> changes) throws InterruptedException {
    List<Callable<Look>> tasks =
        ensembles.stream()
            .<Callable<Look>>map(
                ensemble -> () -> look(ensemble, Change.plansFor(ensemble, changes).toList()))
            .toList();
    List<Look> looks = new ArrayList<>();
    for (Future<Look> look : THREADS.invokeAll(tasks)) {
      try {
        looks.add(look.get());
      } catch (ExecutionException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
      }
    }
    return looks;
  }

  /** Whether a stored override was granted. A reader who may not see the Lease cannot tell. */
  boolean mayGrant(Ensemble ensemble, JsonNode overridden) {
    Leases.Held held = leases.apply(ensemble);
    return held.lease().isEmpty() || held.ledger().grants(overridden);
  }

  private Look look(Ensemble ensemble, List<Plan> plans) throws InterruptedException {
    Instant start = Instant.now();
    Leases.Held held = leases.apply(ensemble);
    Set<String> newcomers =
        plans.stream().flatMap(plan -> plan.join().stream()).collect(Collectors.toSet());
    Traits traits = traits(ensemble, newcomers);
    if (ensemble.isStopped()) {
      return new Look(ensemble, whenStarted(ensemble, traits, newcomers), held, held.ledger());
    }
    String uid = Api.uidOf(ensemble.owner());
    Ledger known = memory.recall(uid, held.ledger());
    EngineType engine = ensemble.profile().engine();
    Snapshot snapshot;
    Optional<String> presumed = Optional.empty();
    try {
      snapshot = ask(ensemble, newcomers, plans, known);
    } catch (IOException e) {
      presumed = Optional.of(String.valueOf(e.getMessage()));
      snapshot = Presumption.of(ensemble, known.served());
    }
    Instant now = Instant.now();
    Ledger ledger =
        (presumed.isPresent()
                ? known.withHistory(known.answered(), 0, 0)
                : known.hearing(snapshot, start, now))
            .settled(ensemble, snapshot, now);
    memory.keep(uid, ledger, now);
    Set<String> going = Sets.union(ledger.going(ensemble, now), ensemble.terminating());
    Situation situation =
        new Situation(
            snapshot,
            traits,
            ensemble.unready(),
            // With no engine to ask, a member that was let go holds up the next until it is back.
            presumed.isPresent()
                ? Sets.union(
                    Sets.intersection(going, ensemble.where(Pods::isReady)), ledger.awaited())
                : going,
            Sets.union(ensemble.unjoined(), newcomers),
            presumed.isPresent() ? FOR_EVER : ledger.leaderless());
    Health health = new Health(ensemble.name(), engine, situation, presumed);
    if (!health.isUnreached() && health.bears().isPresent()) {
      meters.bears(ensemble.namespace(), ensemble.name(), engine.id(), Safety.bears(situation));
    }
    return new Look(ensemble, health, held, ledger);
  }

  /** A change of size is carried out at the next start, so it is judged for all members up. */
  private Health whenStarted(Ensemble ensemble, Traits traits, Set<String> newcomers) {
    EngineType engine = ensemble.profile().engine();
    Snapshot snapshot =
        Presumption.whenStarted(
            ensemble, profiles.observers(ensemble.profile(), Set.copyOf(ensemble.wanted())));
    return new Health(
        ensemble.name(),
        engine,
        new Situation(snapshot, traits, Set.of(), Set.of(), newcomers, Duration.ZERO),
        Optional.of("it is stopped").filter(why -> !engine.votes()));
  }

  private Snapshot ask(Ensemble ensemble, Set<String> newcomers, List<Plan> plans, Ledger known)
      throws IOException, InterruptedException {
    Snapshot snapshot = prober.ask(ensemble, newcomers, plans);
    if (!snapshot.answered()) {
      meters.probeFailed(ensemble.profile().engine().id());
      if (!known.answered()) {
        throw new IOException(
            snapshot.members().stream()
                .filter(Silence::isNotAsked)
                .map(Silence::causeOf)
                .findFirst()
                .orElse("kbguard has never reached its members; is a NetworkPolicy in the way?"));
      }
    }
    return snapshot;
  }

  private Traits traits(Ensemble ensemble, Set<String> newcomers) {
    Profile profile = ensemble.profile();
    // An operator, or an engine that kbguard does not know, may look after its own member list.
    boolean operated = profile.definition().isEmpty();
    boolean leaves =
        operated
            || profile.engine() == EngineType.OTHER
            || profile.action("memberLeave").isPresent();
    if (profile.engine() == EngineType.JOURNAL_NODE) {
      return new Traits(Traits.Growth.FIXED, leaves);
    }
    Set<String> observers = profiles.observers(profile, newcomers);
    if (operated || profile.hasJoinStep()) {
      return new Traits(Traits.Growth.CATCHES_UP_FIRST, leaves, observers);
    }
    boolean deadlocks = !newcomers.isEmpty() && profiles.deadlocks(profile);
    return new Traits(
        deadlocks ? Traits.Growth.DEADLOCKS : Traits.Growth.VOTES_FIRST, leaves, observers);
  }
}
