package io.kbguard.cluster.audit;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import io.kbguard.ensemble.safety.MemberStatus;
import java.util.Optional;

/**
 * What the audit needs to know of an engine beyond its probe. An engine's package provides one as a
 * service, unless the defaults fit.
 */
public interface AuditedEngine extends EngineService {
  EngineRegistry<AuditedEngine> ALL = new EngineRegistry<>(AuditedEngine.class);

  static AuditedEngine of(Engine engine) {
    return ALL.find(engine.id()).orElse(engine::id);
  }

  /** Tells a person how to give a member its vote. Empty means that none is ever owed one. */
  default Optional<String> promotionByHand() {
    return Optional.empty();
  }

  /** Whether an addon may keep members without a vote on purpose. */
  default boolean hasLastingNonVoters() {
    return false;
  }

  /** Tells a person what to do about an alarm. */
  default String alarmAdvice() {
    return "mend its cause, and clear it";
  }

  /** Whether a member that leaves is passing its data to the others. */
  default boolean isHandingOver(MemberStatus member) {
    return false;
  }

  /** Tells a person where to look when that does not end. */
  default String handoverAdvice() {
    return "it may still be copying";
  }
}
