package io.kbguard.engines.redis;

import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;

/** What the three modes of Redis have in common: an account, and how they are recognised. */
abstract class RedisFamily implements Engine, GuardedEngine {
  private final RedisMode mode;

  RedisFamily(RedisMode mode) {
    this.mode = mode;
  }

  @Override
  public final String id() {
    return mode.id();
  }

  @Override
  public final ClientPort clientPort() {
    return new ClientPort(
        mode.id(), mode == RedisMode.SENTINEL ? RedisMode.SENTINEL_PORT : RedisMode.PORT);
  }

  @Override
  public final boolean hasVoters() {
    return mode == RedisMode.SENTINEL;
  }

  @Override
  public final Optional<String> usualUser() {
    return Optional.of("default");
  }

  @Override
  public final boolean runsIn(EngineEvidence evidence) {
    return RedisMode.in(evidence).equals(Optional.of(mode));
  }
}
