package io.kbguard.engines.mongodb;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of MongoDB. */
public final class MongoDbVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(
        EngineTerm.ADDS_VOTER,
        "\\brs\\.add\\b",
        EngineTerm.LISTS_MEMBERS,
        "\\brs\\.(status|conf)",
        EngineTerm.POSIX_IMAGE,
        "mongo");
  }
}
