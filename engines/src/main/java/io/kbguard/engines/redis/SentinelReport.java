package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.MemberEntry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import redis.clients.jedis.Protocol;

/** What one Sentinel monitors. */
record SentinelReport(ServerInfo info, List<Monitored> primaries) {
  /**
   * One primary, as a Sentinel sees it.
   *
   * @param reached whether the Sentinel has a working link to it
   * @param sentinels how many the Sentinel knows for it, itself included
   * @param replicas the run ids of the replicas that the Sentinel reaches
   */
  record Monitored(
      String name, String runId, boolean reached, int quorum, int sentinels, Set<String> replicas) {
    /** A failover needs the quorum to agree, and a majority to elect a leader. */
    int needed() {
      return Math.max(quorum, sentinels / 2 + 1);
    }
  }

  static SentinelReport read(RedisConnection sentinel) throws IOException {
    ServerInfo info = ServerInfo.read(sentinel, RedisMode.SENTINEL);
    List<Monitored> primaries = new ArrayList<>();
    for (Map<String, String> each :
        MemberEntry.limited(sentinel.maps(Protocol.Command.SENTINEL, "MASTERS").stream())) {
      String name = each.getOrDefault("name", "");
      primaries.add(
          new Monitored(
              name,
              each.getOrDefault("runid", ""),
              isReached(each),
              Integer.parseInt(each.getOrDefault("quorum", "1")),
              Integer.parseInt(each.getOrDefault("num-other-sentinels", "0")) + 1,
              sentinel.maps(Protocol.Command.SENTINEL, "REPLICAS", name).stream()
                  .filter(SentinelReport::isReached)
                  .map(replica -> replica.getOrDefault("runid", ""))
                  .collect(Collectors.toSet())));
    }
    return new SentinelReport(info, primaries);
  }

  private static boolean isReached(Map<String, String> instance) {
    return !instance.getOrDefault("flags", "").matches(".*(s_down|disconnected).*");
  }

  Optional<Monitored> monitoring(Predicate<Monitored> test) {
    return primaries.stream().filter(test).findFirst();
  }

  /** Says why it would take no part in the failover of a primary, or else nothing. */
  String trouble(Predicate<Monitored> which) {
    Optional<Monitored> primary = monitoring(which);
    if (primary.isEmpty()) {
      return primaries.isEmpty() ? "it monitors nothing" : "it monitors another primary";
    }
    if (info.text("sentinel_tilt").equals("1")) {
      return "it is in TILT mode";
    }
    return primary.get().sentinels() < primary.get().quorum()
        ? "it knows too few of the other Sentinels"
        : "";
  }
}
