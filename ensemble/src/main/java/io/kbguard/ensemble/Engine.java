package io.kbguard.ensemble;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Optional;

/**
 * A database engine that kbguard can ask. An engine's package provides one as a service. Every one
 * is instantiated, so only {@link #probe} may touch a client library.
 */
public interface Engine extends EngineService {
  /** The port that a probe dials, by its usual name in a container and its usual number. */
  record ClientPort(String name, int number) {}

  /**
   * Another engine, whose members must be asked about this one's.
   *
   * @param noun what its members are called, in the plural
   * @param option the option of {@code kbguard check} that gives their addresses
   * @param answersAlone whether this engine's own members are not dialled at all
   * @param alias a further value of {@code --engine}, with which {@code --members} gives them
   */
  record Coordinator(
      String engine, String noun, String option, boolean answersAlone, Optional<String> alias) {}

  ClientPort clientPort();

  /** Whether its members vote, whatever roles a definition gives them. */
  boolean hasVoters();

  default Optional<Coordinator> coordinator() {
    return Optional.empty();
  }

  /**
   * Asks all members at once, and returns as soon as each has answered or the time is up. It only
   * reads, and dials no address that a reply names. A failure is part of the snapshot.
   */
  Snapshot probe(ProbeRequest request) throws InterruptedException;

  /** Refuses what this engine can never do, even if it could not be asked. */
  default Verdict precondition(EnsembleStatus status, Plan plan) {
    return Verdict.SAFE;
  }

  /** Returns the next step after a denial, in the words of this engine's tools. */
  default String adviceFor(Verdict.Denial denial) {
    return denial.advice();
  }
}
