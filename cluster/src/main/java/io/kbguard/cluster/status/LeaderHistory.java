package io.kbguard.cluster.status;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kbguard.cluster.lease.Ledger;
import java.time.Instant;

/** What this process has seen of each ensemble, since a dry run or a command writes no Lease. */
public final class LeaderHistory {
  private record Seen(Ledger ledger, Instant at) {}

  private final Cache<String, Seen> byUid = CacheBuilder.newBuilder().maximumSize(10_000).build();

  /** Returns a stored ledger, with what is known here besides. */
  public Ledger recall(String uid, Ledger stored) {
    Seen seen = byUid.getIfPresent(uid);
    if (seen == null) {
      return stored;
    }
    Ledger latest = seen.at().getEpochSecond() >= stored.leaderlessAt() ? seen.ledger() : stored;
    return stored.withHistory(
        stored.answered() || seen.ledger().answered(),
        latest.leaderlessSince(),
        latest.leaderlessAt());
  }

  public void keep(String uid, Ledger ledger, Instant now) {
    Ledger history =
        Ledger.EMPTY.withHistory(
            ledger.answered(), ledger.leaderlessSince(), ledger.leaderlessAt());
    byUid.put(uid, new Seen(history, now));
  }
}
