package io.kbguard.cluster.health;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.status.Observation;
import io.kbguard.cluster.status.ReadinessSnapshot;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.MemberStatus;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * How one Component is, in short.
 *
 * @param status absent if it was not observed
 * @param detail what is the matter with it; empty if nothing is
 */
public record ComponentHealth(
    String namespace, String name, Level level, Optional<EnsembleStatus> status, String detail) {
  /** Among equals, those come first that bear the fewest failures. */
  public static final Comparator<ComponentHealth> WORST_FIRST =
      Comparator.comparing(ComponentHealth::level)
          .thenComparingInt(
              each ->
                  each.status
                      .map(EnsembleStatus::knownTolerance)
                      .orElse(OptionalInt.empty())
                      .orElse(Integer.MAX_VALUE))
          .thenComparing(ComponentHealth::namespace)
          .thenComparing(ComponentHealth::name);

  /** From the worst to the best. */
  public enum Level {
    /** It does not work. */
    OUTAGE,
    /** It may be in any state. */
    UNCHECKED,
    /** Some member does not serve, or the engine has raised an alarm. */
    DEGRADED,
    HEALTHY,
    /** It is stopped, or being deleted. */
    STOPPED
  }

  static ComponentHealth unobserved(JsonNode component, Level level, String detail) {
    return new ComponentHealth(
        Api.namespaceOf(component), Api.nameOf(component), level, Optional.empty(), detail);
  }

  public static ComponentHealth of(Observation observation) {
    EnsembleStatus status = observation.status();
    Ensemble ensemble = observation.ensemble();
    BiFunction<Level, String, ComponentHealth> health =
        (level, detail) ->
            new ComponentHealth(
                ensemble.namespace(), ensemble.name(), level, Optional.of(status), detail);
    Optional<String> presumed = status.snapshot().presumed();
    if (presumed.isEmpty() && status.isUnreached()) {
      // Pods that are not Ready show that something is wrong, with or without the engine's word.
      boolean works =
          ReadinessSnapshot.of(ensemble, observation.ledger().served(), "").isLed()
              && ensemble.unready().size() < ensemble.wanted().size();
      Level level =
          ensemble.unready().isEmpty() ? Level.UNCHECKED : works ? Level.DEGRADED : Level.OUTAGE;
      return health.apply(level, "no member answers: " + ailments(status));
    }
    if (status.isUnfinished()) {
      return health.apply(Level.UNCHECKED, ailments(status));
    }
    if (status.isHealthy()) {
      return status.isUnreached()
          ? health.apply(Level.UNCHECKED, "its pods are Ready, but " + presumed.orElse(""))
          : health.apply(Level.HEALTHY, "");
    }
    Optional<String> outage =
        status
            .outage()
            .or(
                () ->
                    Optional.of("no member serves")
                        .filter(
                            text -> status.ownMembers().stream().noneMatch(MemberStatus::serves)));
    return health.apply(
        outage.isPresent() ? Level.OUTAGE : Level.DEGRADED,
        Stream.of(outage, status.snapshot().alarm(), Optional.of(ailments(status)))
            .flatMap(Optional::stream)
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("; ")));
  }

  private static String ailments(EnsembleStatus status) {
    return Explanations.ailments(
        status.ownMembers().stream().filter(member -> !status.isSound(member)).toList());
  }
}
