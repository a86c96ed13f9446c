package io.kbguard.engines.postgresql;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of PostgreSQL and openGauss. */
public final class PostgreSqlVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(
        EngineTerm.PROGRAM_PREFIX,
        "pg|gs",
        EngineTerm.IMAGE_VARIABLE,
        "PGDATA",
        EngineTerm.POSIX_IMAGE,
        "postgres");
  }
}
