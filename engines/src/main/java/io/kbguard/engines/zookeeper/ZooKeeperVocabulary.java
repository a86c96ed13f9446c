package io.kbguard.engines.zookeeper;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of ZooKeeper. */
public final class ZooKeeperVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(
        EngineTerm.ADDS_VOTER,
        "\\breconfig\\b.{0,200}?\\badd\\b",
        EngineTerm.LISTS_MEMBERS,
        "\\bconf\\b.{0,40}\\bnc\\b|zkCli\\S* .{0,80}\\bconfig\\b|voting_view",
        EngineTerm.MEMBER_LIST_PATH,
        "zookeeper/config",
        EngineTerm.OWN_ID,
        "myid\\b",
        EngineTerm.POSIX_IMAGE,
        "zookeeper");
  }
}
