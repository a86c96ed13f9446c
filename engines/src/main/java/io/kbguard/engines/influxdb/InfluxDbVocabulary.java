package io.kbguard.engines.influxdb;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of InfluxDB. */
public final class InfluxDbVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(EngineTerm.POSIX_IMAGE, "influxdb");
  }
}
