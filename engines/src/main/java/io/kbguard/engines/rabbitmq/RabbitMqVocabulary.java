package io.kbguard.engines.rabbitmq;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of RabbitMQ. */
public final class RabbitMqVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(EngineTerm.POSIX_IMAGE, "rabbitmq");
  }
}
