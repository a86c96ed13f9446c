package io.kbguard.ensemble.hdfs;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What one NameNode says of itself.
 *
 * @param state its HA state, or empty while it starts
 * @param info the bean NameNodeInfo
 * @param system the bean FSNamesystem
 * @param settings those that were asked for, if they are set
 */
record NameNode(
    String state, long transaction, JsonNode info, JsonNode system, Map<String, String> settings) {
  private static final Set<String> STATES = Set.of("active", "standby", "observer");

  static NameNode read(Web web, List<String> settingNames) throws IOException {
    String state = bean(web, "NameNodeStatus").path("State").asString("");
    JsonNode info = bean(web, "NameNodeInfo");
    JsonNode system = bean(web, "FSNamesystem");
    Map<String, String> settings = new HashMap<>();
    for (String name : settingNames) {
      web.setting(name).ifPresent(value -> settings.put(name, value));
    }
    boolean started = STATES.contains(state) && info.has("Safemode") && system.has("MissingBlocks");
    long transaction =
        Web.embedded(info, "JournalTransactionInfo").path("LastAppliedOrWrittenTxId").asLong(0);
    return new NameNode(started ? state : "", transaction, info, system, settings);
  }

  private static JsonNode bean(Web web, String name) throws IOException {
    return web.beans("NameNode", name).path(0);
  }

  boolean isActive() {
    return state.equals("active");
  }

  boolean inSafeMode() {
    return !info.path("Safemode").asString("").isEmpty();
  }

  String clusterId() {
    return info.path("ClusterId").asString("");
  }

  long count(String metric) {
    return system.path(metric).asLong(0);
  }
}
