package io.kbguard.engines.redis;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of Redis and Valkey. */
public final class RedisVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(
        EngineTerm.ADDS_MEMBER, "cluster meet\\b", EngineTerm.POSIX_IMAGE, "redis|valkey");
  }
}
