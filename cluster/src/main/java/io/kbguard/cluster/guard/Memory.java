package io.kbguard.cluster.guard;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What this process has seen of each ensemble, since a dry run or a command writes no Lease. */
final class Memory {
  private static final int MOST = 10_000;

  /** After this long without a look, a leader may have come and gone. */
  private static final Duration FRESH = Duration.ofMinutes(2);

  private record Seen(boolean answered, long leaderlessSince, Instant at) {}

  private final Map<String, Seen> byUid = new ConcurrentHashMap<>();

  /** Returns a stored ledger, with what is known here besides. */
  Ledger recall(String uid, Ledger stored, Instant now) {
    Seen seen = byUid.get(uid);
    if (seen == null) {
      return stored;
    }
    boolean newer =
        now.isBefore(seen.at().plus(FRESH))
            && stored.leaderlessSince() < seen.at().getEpochSecond();
    return stored.withHistory(
        stored.answered() || seen.answered(),
        newer ? seen.leaderlessSince() : stored.leaderlessSince());
  }

  void keep(String uid, Ledger ledger, Instant now) {
    if (byUid.size() >= MOST) {
      byUid.values().removeIf(seen -> now.isAfter(seen.at().plus(FRESH)));
    }
    byUid.put(uid, new Seen(ledger.answered(), ledger.leaderlessSince(), now));
  }
}
