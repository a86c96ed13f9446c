package io.kbguard.cluster.guard;

import io.kbguard.cluster.Api;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the servers remember of one ensemble, in an annotation of its Lease. Times are seconds since
 * 1970, and 0 stands for never.
 *
 * @param answered whether the engine has ever answered
 * @param leaderlessSince when it was first seen without a leader, if it has had none since
 * @param cleared the pods that may go down, by name
 * @param waived the pods that an overridden Cluster update may replace, by name
 */
record Ledger(
    boolean answered, long leaderlessSince, Map<String, Entry> cleared, Map<String, Entry> waived) {
  static final Ledger EMPTY = new Ledger(false, 0, Map.of(), Map.of());
  static final Duration CLEARANCE = Duration.ofSeconds(60);
  private static final Duration WAIVER = Duration.ofHours(1);
  private static final int VERSION = 1;

  /** What a pod was, when something was granted for it. */
  record Entry(String pod, long at) {
    boolean holds(String now, Duration term, Instant time) {
      return pod.equals(now) && time.getEpochSecond() < at + term.toSeconds();
    }
  }

  static Ledger read(JsonNode json) {
    return new Ledger(
        json.path("answered").asBoolean(false),
        json.path("leaderlessSince").asLong(0),
        entries(json.path("cleared")),
        entries(json.path("waived")));
  }

  private static Map<String, Entry> entries(JsonNode json) {
    return json.propertyStream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                each ->
                    new Entry(
                        each.getValue().path("pod").asString(""),
                        each.getValue().path("at").asLong(0))));
  }

  String text() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("version", VERSION)
            .put("answered", answered)
            .put("leaderlessSince", leaderlessSince);
    cleared.forEach(
        (name, entry) ->
            json.withObjectProperty("cleared")
                .putObject(name)
                .put("pod", entry.pod())
                .put("at", entry.at()));
    waived.forEach(
        (name, entry) ->
            json.withObjectProperty("waived")
                .putObject(name)
                .put("pod", entry.pod())
                .put("at", entry.at()));
    return json.toString();
  }

  /** Returns the pods that are cleared to go, and have not gone yet. The probe sees the others. */
  Set<String> going(Ensemble ensemble, Instant now) {
    return cleared.entrySet().stream()
        .filter(each -> each.getValue().holds(runOf(ensemble, each.getKey()), CLEARANCE, now))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  boolean waives(Ensemble ensemble, String pod, Instant now) {
    Entry entry = waived.get(pod);
    return entry != null && entry.holds(versionOf(ensemble, pod), WAIVER, now);
  }

  Duration leaderless(Instant now) {
    return Duration.ofSeconds(leaderlessSince == 0 ? 0 : now.getEpochSecond() - leaderlessSince);
  }

  /** Returns the ledger with what a probe has shown. */
  Ledger hearing(Snapshot snapshot, Instant now) {
    long since = leaderlessSince == 0 ? now.getEpochSecond() : leaderlessSince;
    return withHistory(
        answered || snapshot.answered(), snapshot.answered() && !snapshot.isLed() ? since : 0);
  }

  /** Returns the ledger without the entries that have ended. */
  Ledger settled(Ensemble ensemble, Snapshot snapshot, Instant now) {
    Set<String> kept = new HashSet<>(going(ensemble, now));
    snapshot.members().stream()
        .filter(member -> !member.serves() && ensemble.wanted().contains(member.name()))
        .forEach(member -> kept.add(member.name()));
    Map<String, Entry> stillCleared = new TreeMap<>(cleared);
    stillCleared.keySet().retainAll(kept);
    Map<String, Entry> stillWaived = new TreeMap<>(waived);
    stillWaived.keySet().removeIf(pod -> !waives(ensemble, pod, now));
    return new Ledger(answered, leaderlessSince, stillCleared, stillWaived);
  }

  Ledger withHistory(boolean hasAnswered, long since) {
    return new Ledger(hasAnswered, since, cleared, waived);
  }

  Ledger clearing(Ensemble ensemble, Set<String> pods, Instant now) {
    return new Ledger(
        answered, leaderlessSince, plus(cleared, pods, pod -> runOf(ensemble, pod), now), waived);
  }

  Ledger waiving(Ensemble ensemble, Set<String> pods, Instant now) {
    return new Ledger(
        answered,
        leaderlessSince,
        cleared,
        plus(waived, pods, pod -> versionOf(ensemble, pod), now));
  }

  private static Map<String, Entry> plus(
      Map<String, Entry> entries, Set<String> pods, UnaryOperator<String> identity, Instant now) {
    Map<String, Entry> all = new TreeMap<>(entries);
    pods.forEach(pod -> all.put(pod, new Entry(identity.apply(pod), now.getEpochSecond())));
    return all;
  }

  private static String runOf(Ensemble ensemble, String pod) {
    return Pods.run(ensemble.pod(pod), ensemble.profile().container());
  }

  /** Returns text that changes when a roll has dealt with the pod, in place or not. */
  private static String versionOf(Ensemble ensemble, String name) {
    JsonNode pod = ensemble.pod(name);
    return Api.uidOf(pod) + "/" + Integer.toHexString(Pods.images(pod, "").hashCode());
  }
}
