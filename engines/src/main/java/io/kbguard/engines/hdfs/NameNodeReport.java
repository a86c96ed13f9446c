package io.kbguard.engines.hdfs;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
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
 * @param metrics the bean FSNamesystem, which Hadoop refreshes only every 10 s, unlike the others
 * @param settings those that were asked for, if they are set
 */
record NameNodeReport(
    String state,
    long transaction,
    JsonNode info,
    JsonNode metrics,
    long lowRedundancy,
    Map<String, String> settings) {
  private static final Set<String> STATES = Set.of("active", "standby", "observer");

  static NameNodeReport read(HadoopHttp http, List<String> settingNames) throws IOException {
    String state = bean(http, "NameNodeStatus").path("State").asString("");
    JsonNode info = bean(http, "NameNodeInfo");
    JsonNode metrics = bean(http, "FSNamesystem");
    JsonNode system = bean(http, "FSNamesystemState");
    Map<String, String> settings = new HashMap<>();
    for (String name : settingNames) {
      http.setting(name).ifPresent(value -> settings.put(name, value));
    }
    boolean started =
        STATES.contains(state) && info.has("Safemode") && system.has("UnderReplicatedBlocks");
    long transaction =
        HadoopHttp.embedded(info, "JournalTransactionInfo")
            .path("LastAppliedOrWrittenTxId")
            .asLong(0);
    return new NameNodeReport(
        started ? state : "",
        transaction,
        info,
        metrics,
        system.path("UnderReplicatedBlocks").asLong(0),
        settings);
  }

  private static JsonNode bean(HadoopHttp http, String name) throws IOException {
    return http.beans("NameNode", name).path(0);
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

  long missingBlocks() {
    return info.path("NumberOfMissingBlocks").asLong(0);
  }

  Duration sinceLastLoadedEdits() {
    return Duration.ofMillis(metrics.path("MillisSinceLastLoadedEdits").asLong(0));
  }

  /** Returns its words on each JournalNode that it writes to, in the order of its settings. */
  List<String> journalReports() {
    return Arrays.stream(info.path("NameJournalStatus").asString("").split("\\(Written txid "))
        .skip(1)
        .toList();
  }
}
