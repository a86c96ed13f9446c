package io.kbguard.cluster.drain;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.kbguard.cluster.guard.Assessment;
import io.kbguard.cluster.health.ComponentHealth;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.Absences;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plays the evictions of one Cluster's pods through the guards' own verdicts. Each pod that may go
 * counts as cleared for the next, as it does in the Lease.
 */
final class GuardedEvictions {
  /**
   * One pod on the node.
   *
   * @param eviction its forecast so far, in which it passes
   * @param disruption what the guards make of it, if they judge it
   * @param overridden whether it has an override that counts for this user
   */
  record Candidate(Eviction eviction, Optional<Disruption> disruption, boolean overridden) {}

  private record Refusal(Eviction eviction, Disruption disruption, Verdict.Denial denial) {}

  /**
   * A drain asks for all evictions at once, so their order is chance. This is the worst one: those
   * that cannot come back go first, and an override takes a member after all others that may go.
   */
  private static final Comparator<Candidate> ORDER =
      Comparator.comparing((Candidate each) -> each.disruption().isPresent())
          .thenComparing(Candidate::overridden)
          .thenComparing(each -> each.eviction().stranded().isEmpty())
          .thenComparing(each -> each.eviction().name());

  private final Map<String, Observation> observations;
  private final Map<String, String> gone;
  private final Set<String> cleared = new TreeSet<>();

  /** {@code unschedulable} says for each member that is away already why it cannot come back. */
  private GuardedEvictions(List<Observation> observations, Map<String, String> unschedulable) {
    this.observations = Maps.uniqueIndex(observations, each -> each.ensemble().name());
    gone = new TreeMap<>(unschedulable);
  }

  static List<Eviction> forecast(
      List<Candidate> candidates,
      List<Observation> observations,
      Map<String, String> unschedulable) {
    GuardedEvictions drain = new GuardedEvictions(observations, unschedulable);
    List<Eviction> evictions = new ArrayList<>();
    List<Refusal> refusals = new ArrayList<>();
    for (Candidate each : candidates.stream().sorted(ORDER).toList()) {
      Optional<Eviction> left =
          each.disruption().isEmpty()
              ? Optional.of(each.eviction())
              : drain.ask(each, each.disruption().get(), refusals::add);
      left.ifPresent(drain::noteIfStranded);
      left.ifPresent(evictions::add);
    }
    // Whether a refusal lasts depends on all the pods that have gone.
    refusals.forEach(
        each -> evictions.add(drain.hold(each.eviction(), each.disruption(), each.denial())));
    return evictions;
  }

  /** Returns nothing if the guards refuse it for now. */
  private Optional<Eviction> ask(
      Candidate candidate, Disruption disruption, Consumer<Refusal> refused) {
    Observation observation = observationFor(disruption);
    EnsembleStatus status = observation.status();
    Verdict verdict = judge(disruption, cleared);
    Stream<String> overridden =
        verdict
            .denial()
            .filter(denial -> candidate.overridden())
            .map(denial -> "overridden: " + denial.finding())
            .stream();
    Eviction eviction =
        candidate
            .eviction()
            .judged(status.name(), Stream.concat(overridden, verdict.warnings().stream()).toList());
    if (!candidate.overridden() && isGuess(status, verdict, eviction.name())) {
      String message = status.name() + ": " + ComponentHealth.of(observation).detail();
      String help = "See --dial and --probe-timeout in `kbguard check --help`";
      eviction =
          eviction.held(
              Eviction.Outcome.UNKNOWN,
              new Eviction.Obstacle(DenialReason.NOT_CHECKED.id(), message, help, List.of()));
    } else if (!candidate.overridden() && !verdict.allowed()) {
      refused.accept(new Refusal(eviction, disruption, verdict.denial().orElseThrow()));
      return Optional.empty();
    }
    if (observation.up().contains(eviction.name())) {
      cleared.add(eviction.name());
    }
    return Optional.of(eviction);
  }

  /** Whether the verdict lacks the engine's word, which the guard in the cluster may well get. */
  private static boolean isGuess(EnsembleStatus status, Verdict verdict, String pod) {
    boolean podsTell =
        verdict.allowed() ? status.unready().contains(pod) : !status.unready().isEmpty();
    return (status.isUnreached() || status.isUnfinished()) && !podsTell;
  }

  private Eviction hold(Eviction eviction, Disruption disruption, Verdict.Denial denial) {
    EnsembleStatus status = observationFor(disruption).status();
    String reason = denial.reason().id();
    if (Absences.neverPasses(status, disruption.plans().get(0).plan(), Set.copyOf(gone.keySet()))) {
      List<String> lost = concerning(status, gone.keySet());
      String causes =
          lost.stream()
              .map(pod -> "; " + pod + " cannot come back, since " + gone.get(pod))
              .collect(Collectors.joining());
      String help =
          lost.isEmpty()
              ? denial.advice()
              : "Let %s run on another node, or move the members with RebuildInstance requests first"
                  .formatted(String.join(", ", lost));
      return eviction.held(
          Eviction.Outcome.NEVER,
          new Eviction.Obstacle(reason, denial.finding() + causes, help, lost));
    }
    noteIfStranded(eviction);
    if (judge(disruption, Set.of()).allowed()) {
      List<String> earlier = concerning(status, Sets.difference(cleared, gone.keySet()));
      if (!earlier.isEmpty()) {
        String help =
            "It goes on by itself once %s serves on another node"
                .formatted(String.join(" or ", earlier));
        return eviction.held(
            Eviction.Outcome.WAITS, new Eviction.Obstacle(reason, denial.finding(), help, earlier));
      }
    }
    List<String> awaited =
        status.where(each -> !status.isSound(each) && !status.neverJoined(each)).stream()
            .map(MemberStatus::name)
            .filter(name -> !gone.containsKey(name) && !name.equals(eviction.name()))
            .toList();
    return eviction.held(
        Eviction.Outcome.WAITS,
        new Eviction.Obstacle(reason, denial.finding(), denial.advice(), awaited));
  }

  /** Returns those of some pods that are members, or else all, which are then its coordinators. */
  private static List<String> concerning(EnsembleStatus status, Set<String> pods) {
    List<String> members = status.named(pods).stream().map(MemberStatus::name).toList();
    return members.isEmpty() && status.engine().coordinator().isPresent()
        ? List.copyOf(pods)
        : members;
  }

  private void noteIfStranded(Eviction eviction) {
    eviction.stranded().ifPresent(cause -> gone.put(eviction.name(), cause));
  }

  private Verdict judge(Disruption disruption, Set<String> alsoGoing) {
    Observation observation = observationFor(disruption);
    return Assessment.of(
            disruption,
            List.of(observation.withGoing(Sets.union(observation.status().going(), alsoGoing))))
        .verdict();
  }

  private Observation observationFor(Disruption disruption) {
    return Objects.requireNonNull(observations.get(disruption.ensembles().get(0).name()));
  }
}
