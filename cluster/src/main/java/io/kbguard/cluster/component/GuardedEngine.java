package io.kbguard.cluster.component;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.shell.trace.Trace;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What the guards need to know of an engine beyond its probe, which is mostly how its addon
 * behaves. An engine's package provides one as a service, unless the defaults fit.
 */
public interface GuardedEngine extends EngineService {
  EngineRegistry<GuardedEngine> ALL = new EngineRegistry<>(GuardedEngine.class);

  /**
   * Another engine, in which the members elect the one that takes over, and its name in messages.
   */
  record Arbiter(String engine, String name) {}

  static GuardedEngine of(Engine engine) {
    return ALL.find(engine.id()).orElse(engine::id);
  }

  /** Whether a container runs it. An engine that the static rules recognise need not say. */
  default boolean runsIn(EngineEvidence evidence) {
    return false;
  }

  /** Whether a memberLeave with these steps moves the data off the member first. */
  default boolean drains(Trace memberLeave) {
    return false;
  }

  /** Whether a definition without roles may run servers that have nothing to do with each other. */
  default boolean mayRunUnreplicated() {
    return false;
  }

  /** Whether the client port has TLS, in a Component that has TLS on. */
  default boolean clientPortHasTls(Ensemble ensemble) {
    return true;
  }

  /** Whether the port on which the members reach each other has TLS, in such a Component. */
  default boolean peerPortHasTls(Ensemble ensemble) {
    return true;
  }

  /** Returns those of some pods that a definition's memberJoin adds without a vote. */
  default Set<String> nonVotingJoiners(Supplier<Definition> definition, Set<String> pods) {
    return Set.of();
  }

  /** Whether memberLeave succeeds only while the leaving member serves. */
  default boolean leaveAsksLeaver(DefinitionProfile profile, boolean runsInItsPod) {
    return runsInItsPod && profile.engine().hasVoters();
  }

  /** Tells a person how to take a member off the engine's list. */
  default String removalByHand(String memberId) {
    return "Take it out of the engine by hand";
  }

  default Optional<Arbiter> arbiter() {
    return Optional.empty();
  }

  /** Refuses a plan for what only the Component's objects show, such as its version. */
  default Verdict precondition(Ensemble ensemble, EnsembleStatus status, Plan plan) {
    return Verdict.SAFE;
  }
}
