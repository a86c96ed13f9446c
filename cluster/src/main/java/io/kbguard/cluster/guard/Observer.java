package io.kbguard.cluster.guard;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.Meters;
import io.kbguard.ensemble.EngineType;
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
import java.util.stream.Stream;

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
                  .probe(Optional.empty(), Optional.empty(), List.of())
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
            .<Callable<Look>>map(ensemble -> () -> look(ensemble, newcomers(ensemble, changes)))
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

  private Look look(Ensemble ensemble, Set<String> newcomers) throws InterruptedException {
    Leases.Held held = leases.apply(ensemble);
    String uid = Api.uidOf(ensemble.owner());
    Ledger known = memory.recall(uid, held.ledger(), Instant.now());
    EngineType engine = ensemble.profile().engine();
    Snapshot snapshot;
    Optional<String> presumed = Optional.empty();
    try {
      snapshot = ask(ensemble, newcomers, known);
    } catch (IOException e) {
      presumed = Optional.of(String.valueOf(e.getMessage()));
      snapshot = Presumption.of(ensemble);
    }
    Instant now = Instant.now();
    Ledger ledger =
        (presumed.isPresent() ? known : known.hearing(snapshot, now))
            .settled(ensemble, snapshot, now);
    memory.keep(uid, ledger, now);
    Situation situation =
        new Situation(
            snapshot,
            traits(ensemble, !newcomers.isEmpty()),
            ensemble.unready(),
            union(ledger.going(ensemble, now), ensemble.where(Api::isDeleting)),
            union(ensemble.unjoined(), newcomers),
            presumed.isPresent() ? FOR_EVER : ledger.leaderless(now));
    Health health = new Health(ensemble.name(), engine, situation, presumed);
    if (!health.isUnreached()) {
      meters.bears(ensemble.namespace(), ensemble.name(), engine.id(), Safety.bears(situation));
    }
    return new Look(ensemble, health, held, ledger);
  }

  private Snapshot ask(Ensemble ensemble, Set<String> newcomers, Ledger known)
      throws IOException, InterruptedException {
    Snapshot snapshot = prober.ask(ensemble, newcomers);
    if (!snapshot.answered()) {
      meters.probeFailed(ensemble.profile().engine().id());
      if (!known.answered()) {
        throw new IOException(
            "kbguard has never reached its members; is a NetworkPolicy in the way?");
      }
    }
    return snapshot;
  }

  private Traits traits(Ensemble ensemble, boolean grows) {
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
    if (operated || profile.hasJoinStep()) {
      return new Traits(Traits.Growth.CATCHES_UP_FIRST, leaves);
    }
    return new Traits(
        grows && profiles.deadlocks(profile) ? Traits.Growth.DEADLOCKS : Traits.Growth.VOTES_FIRST,
        leaves);
  }

  private static Set<String> newcomers(Ensemble ensemble, List<Change> changes) {
    return Change.plansFor(ensemble, changes)
        .flatMap(plan -> plan.join().stream())
        .collect(Collectors.toSet());
  }

  private static Set<String> union(Set<String> some, Set<String> others) {
    return Stream.concat(some.stream(), others.stream()).collect(Collectors.toSet());
  }
}
