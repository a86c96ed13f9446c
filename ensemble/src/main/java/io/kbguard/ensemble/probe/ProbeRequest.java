package io.kbguard.ensemble.probe;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Whom a probe may ask, and for how long.
 *
 * @param members for an engine that spans Components, the pods of all of them
 * @param coordinators the members of the engine's coordinator, if it has one
 * @param leaving the members that are to be removed, after they have handed over their data
 * @param wiped the members whose data is to be destroyed without that
 */
public record ProbeRequest(
    List<Endpoint> members,
    List<Endpoint> coordinators,
    Set<String> leaving,
    Set<String> wiped,
    Duration timeout) {
  /** Returns a request that concerns no plan. */
  public static ProbeRequest of(List<Endpoint> members, Duration timeout) {
    return new ProbeRequest(members, List.of(), Set.of(), Set.of(), timeout);
  }
}
