package io.kbguard.engines.clickhousekeeper;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of ClickHouse Keeper. */
public final class ClickHouseKeeperVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(EngineTerm.MEMBER_LIST_PATH, "keeper/config");
  }
}
