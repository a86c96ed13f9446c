package io.kbguard.ensemble;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Optional;

/**
 * A database engine that kbguard can ask. An engine's package provides one as a service. Every one
 * is instantiated, so only {@link #probe} may touch a client library.
 */
public interface Engine extends EngineService {
  /** A port that a probe dials, by its usual name in a container and its usual number. */
  record ClientPort(String name, int number) {}

  /**
   * Another engine, whose members must be asked about this one's.
   *
   * @param noun what its members are called, in the plural
   * @param option the option of {@code kbguard check} that gives their addresses
   * @param need when they are asked
   * @param alias a further value of {@code --engine}, with which {@code --members} gives them
   */
  record Coordinator(String engine, String noun, String option, Need need, Optional<String> alias) {
    /** When a coordinator is asked. */
    public enum Need {
      /** In place of this engine's own members, which are not dialled at all. */
      INSTEAD,
      /** Always, beside the members. */
      ALWAYS,
      /** If the Cluster has one. */
      IF_PRESENT,
      /** Only about the removal of a shard. */
      SHARD_REMOVAL
    }

    public boolean answersAlone() {
      return need == Need.INSTEAD;
    }

    public boolean isRequired() {
      return need == Need.INSTEAD || need == Need.ALWAYS;
    }
  }

  ClientPort clientPort();

  /** Returns the ports that will do, the best first, for a Component with TLS on or off. */
  default List<ClientPort> clientPorts(boolean tls) {
    return List.of(clientPort());
  }

  /**
   * Returns the user to log in as, if a person gives only a password. Empty means that it takes no
   * login.
   */
  default Optional<String> usualUser() {
    return Optional.empty();
  }

  /**
   * Whether the Components of one Cluster that run it, or the shards of one sharding, form one
   * ensemble.
   */
  default boolean spansComponents() {
    return false;
  }

  /** Returns how members really come and go, given what the addon's actions suggest. */
  default MembershipPolicy membership(MembershipPolicy ofAddon) {
    return ofAddon;
  }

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
