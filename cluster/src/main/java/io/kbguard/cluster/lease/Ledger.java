package io.kbguard.cluster.lease;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the servers remember of one ensemble, in an annotation of its Lease. Times are seconds since
 * 1970, and 0 stands for never.
 *
 * @param answered whether the engine has ever answered
 * @param leaderlessSince when it was first seen without a leader, if it has had none since
 * @param leaderlessAt when it was last seen so
 * @param served the pods whose members have been seen serving
 * @param cleared the pods that may go down, by name
 * @param waived the pods that an overridden Cluster update may replace, by name
 * @param granted when the author of each stored override was seen to hold the verb, by its digest
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Ledger(
    boolean answered,
    long leaderlessSince,
    long leaderlessAt,
    Set<String> served,
    Map<String, Clearance> cleared,
    Map<String, RollWaiver> waived,
    Map<String, Long> granted) {
  public static final Ledger EMPTY =
      new Ledger(false, 0, 0, Set.of(), Map.of(), Map.of(), Map.of());
  static final Duration CLEARANCE = Duration.ofSeconds(60);

  /** After a longer time without a look, a leader may have come and gone. */
  private static final Duration LONGEST_GAP = Duration.ofSeconds(10);

  private static final Duration WAIVER = Duration.ofHours(1);
  private static final int MOST_GRANTS = 64;
  private static final int VERSION = 1;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .changeDefaultNullHandling(nulls -> JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY))
          .build();

  /**
   * The leave for one pod to go down.
   *
   * @param pod its UID and restart count
   * @param inPlace whether only its container restarts. Otherwise a restart does not use this up
   * @param wasDown whether its member was down already
   */
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  public record Clearance(String pod, long at, boolean inPlace, boolean wasDown) {
    boolean isUnused(Ensemble ensemble, String name, Instant now) {
      return (inPlace
              ? pod.equals(runOf(ensemble, name))
              : pod.startsWith(Api.uidOf(ensemble.pod(name)) + "/"))
          && now.getEpochSecond() < at + CLEARANCE.toSeconds();
    }
  }

  /**
   * The leave for a roll to replace one pod.
   *
   * @param pod its UID and a hash of its images
   * @param update the overridden update, which must have been stored
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record RollWaiver(
      String pod, long at, @JsonSetter(nulls = Nulls.SET) @Nullable ProposedUpdate update) {
    boolean isUnused(Ensemble ensemble, String name, Instant now) {
      return pod.equals(versionOf(ensemble, name))
          && now.getEpochSecond() < at + WAIVER.toSeconds();
    }
  }

  /** Reads a ledger. One that is damaged is taken for none, as a deleted Lease is. */
  public static Ledger read(JsonNode json) {
    int version = json.path("version").asInt(VERSION);
    if (version > VERSION) {
      throw new KubernetesClientException(
          "its Lease has a ledger of version %d, from a newer kbguard. Upgrade, or delete that Lease"
              .formatted(version));
    }
    try {
      return json.isObject() ? JSON.treeToValue(json, Ledger.class) : EMPTY;
    } catch (JacksonException e) {
      return EMPTY;
    }
  }

  public String text() {
    return JSON.createObjectNode()
        .put("version", VERSION)
        .setAll(JSON.<ObjectNode>valueToTree(this))
        .toString();
  }

  /** Returns the pods that are cleared to go, and have not gone yet. The probe sees the others. */
  public Set<String> going(Ensemble ensemble, Instant now) {
    return Set.copyOf(
        Maps.filterEntries(cleared, each -> each.getValue().isUnused(ensemble, each.getKey(), now))
            .keySet());
  }

  /** Returns the working members that were let go, and have not been seen serving since. */
  public Set<String> awaited() {
    return Set.copyOf(Maps.filterValues(cleared, each -> !each.wasDown()).keySet());
  }

  public boolean waives(Ensemble ensemble, String pod, JsonNode cluster, Instant now) {
    RollWaiver waiver = waived.get(pod);
    return waiver != null
        && waiver.isUnused(ensemble, pod, now)
        && (waiver.update() == null || waiver.update().isStoredIn(cluster));
  }

  public Duration leaderless() {
    return Duration.ofSeconds(leaderlessAt - leaderlessSince);
  }

  /** Returns the ledger with what a probe has shown between two moments. */
  public Ledger afterProbe(Snapshot snapshot, Instant start, Instant end) {
    if (!snapshot.answered() || snapshot.isLed()) {
      return withHistory(answered || snapshot.answered(), 0, 0);
    }
    boolean sameOutage =
        leaderlessSince > 0 && start.getEpochSecond() <= leaderlessAt + LONGEST_GAP.toSeconds();
    long now = end.getEpochSecond();
    return withHistory(true, sameOutage ? leaderlessSince : now, now);
  }

  /** Returns the ledger with the members that serve, and without the entries that have ended. */
  public Ledger settled(Ensemble ensemble, Snapshot snapshot, Instant now) {
    Set<String> serving =
        snapshot.members().stream()
            .filter(MemberStatus::serves)
            .map(MemberStatus::name)
            .collect(Collectors.toSet());
    Set<String> wanted = Set.copyOf(ensemble.wanted());
    Set<String> kept = Sets.union(going(ensemble, now), Sets.difference(wanted, serving));
    return new Ledger(
        answered,
        leaderlessSince,
        leaderlessAt,
        new TreeSet<>(Sets.intersection(Sets.union(served, serving), wanted)),
        new TreeMap<>(Maps.filterKeys(cleared, kept::contains)),
        new TreeMap<>(
            Maps.filterEntries(
                waived, each -> each.getValue().isUnused(ensemble, each.getKey(), now))),
        granted);
  }

  public Ledger withHistory(boolean hasAnswered, long since, long at) {
    return new Ledger(hasAnswered, since, at, served, cleared, waived, granted);
  }

  public boolean clearsNoMoreThan(Ledger earlier) {
    return earlier.cleared.entrySet().containsAll(cleared.entrySet());
  }

  public Ledger withOverridesOf(Ledger other) {
    return new Ledger(
        answered, leaderlessSince, leaderlessAt, served, cleared, other.waived, other.granted);
  }

  public Ledger withCleared(Map<String, Clearance> entries) {
    return new Ledger(
        answered, leaderlessSince, leaderlessAt, served, new TreeMap<>(entries), waived, granted);
  }

  public Ledger withWaived(Map<String, RollWaiver> entries) {
    return new Ledger(
        answered, leaderlessSince, leaderlessAt, served, cleared, new TreeMap<>(entries), granted);
  }

  /** Clears pods to go. One that is awaited stays so, whatever else takes it down meanwhile. */
  public Ledger clearing(
      Ensemble ensemble, Set<String> pods, Set<String> up, boolean inPlace, Instant now) {
    Map<String, Clearance> all = new HashMap<>(cleared);
    for (String pod : pods) {
      boolean wasDown = !up.contains(pod) && !awaited().contains(pod);
      all.put(pod, new Clearance(runOf(ensemble, pod), now.getEpochSecond(), inPlace, wasDown));
    }
    return withCleared(all);
  }

  public Ledger waiving(Ensemble ensemble, Set<String> pods, ProposedUpdate update, Instant now) {
    Map<String, RollWaiver> all = new HashMap<>(waived);
    pods.forEach(
        pod ->
            all.put(pod, new RollWaiver(versionOf(ensemble, pod), now.getEpochSecond(), update)));
    return withWaived(all);
  }

  /** Adds a grant, and keeps only the latest: a Cluster's queue holds 20 requests at most. */
  public Ledger granting(String digest, Instant now) {
    Map<String, Long> latest = new TreeMap<>(Map.of(digest, now.getEpochSecond()));
    granted.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(MOST_GRANTS - 1)
        .forEach(each -> latest.putIfAbsent(each.getKey(), each.getValue()));
    return new Ledger(answered, leaderlessSince, leaderlessAt, served, cleared, waived, latest);
  }

  public boolean grants(JsonNode overridden) {
    return granted.containsKey(OverrideAnnotation.digest(overridden));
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
