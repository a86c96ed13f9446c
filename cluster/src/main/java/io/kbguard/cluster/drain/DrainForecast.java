package io.kbguard.cluster.drain;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the drain of a node will do, and what its loss would.
 *
 * @param ready false if the node's kubelet is known not to report
 * @param evictions one for each pod on the node, with the worst first
 * @param stops the ensembles that would stop if the node failed now
 * @param flags those that {@code kubectl drain} will ask for
 * @param unguarded the namespaces with a member on the node, in which no webhook guards evictions
 * @param gaps what could not be checked, each as a phrase
 */
public record DrainForecast(
    String node,
    boolean cordoned,
    boolean ready,
    List<Eviction> evictions,
    List<Stop> stops,
    List<String> flags,
    List<String> unguarded,
    List<String> gaps) {

  /** An ensemble that the loss of the node would stop, and why. */
  public record Stop(String namespace, String component, String message) {}

  /** Returns how the drain ends as a whole. */
  public Eviction.Outcome outcome() {
    Stream<Eviction.Outcome> own =
        evictions.stream()
            .map(Eviction::outcome)
            // Only the kubelet can end an evicted pod, and the drain waits for that.
            .map(each -> each == Eviction.Outcome.PASSES && !ready ? Eviction.Outcome.WAITS : each);
    return Stream.concat(
            own, Stream.of(gaps.isEmpty() ? Eviction.Outcome.PASSES : Eviction.Outcome.UNKNOWN))
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }
}
