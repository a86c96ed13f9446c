package io.kbguard.ensemble.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.kbguard.ensemble.join.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What a member's newest snapshot and its write-ahead log say: how far it got, and with whom. */
final class RaftLog {
  private static final String SEGMENT = "\\p{XDigit}{16}-[0-7]\\p{XDigit}{15}\\.wal";
  private static final Pattern REMOVED = Pattern.compile("/0/removed_members/(\\p{XDigit}{1,16})");
  private static final int CONF_CHANGE = 1;
  private static final int ADD_VOTER = 0;
  private static final int REMOVE = 1;
  private static final int ADD_LEARNER = 3;

  private final Set<Long> voters = new HashSet<>();
  private final Set<Long> learners = new HashSet<>();
  private final Set<Long> removed = new HashSet<>();
  private final NavigableMap<Long, Proto> changes = new TreeMap<>();
  private long snapshotIndex;
  private long lastIndex;
  private long lastEntry;
  private long committed;
  private boolean gap;
  private boolean readToEnd = true;
  private boolean hasWrites;
  private boolean whole;

  private RaftLog() {}

  static RaftLog read(Path walDir, Path snapDir) throws IOException {
    RaftLog log = new RaftLog();
    List<Path> snapshots = Disk.list(snapDir, ".*\\.snap");
    if (!snapshots.isEmpty()) {
      log.readSnapshot(snapshots.get(snapshots.size() - 1));
    }
    List<Path> segments = Disk.list(walDir, SEGMENT);
    int first = 0;
    while (first + 1 < segments.size() && startOf(segments.get(first + 1)) <= log.snapshotIndex) {
      first++;
    }
    for (Path segment : segments.subList(first, segments.size())) {
      log.readSegment(segment);
    }
    log.changes.tailMap(log.snapshotIndex, false).values().forEach(log::apply);
    // A database that has come with a snapshot from the leader waits under that snapshot's index.
    boolean received = Files.exists(snapDir.resolve("%016x.snap.db".formatted(log.snapshotIndex)));
    Path database = snapDir.resolve("db");
    // Without a snapshot, etcd makes a new database from the whole log.
    boolean rebuilt = snapshots.isEmpty() && !Files.exists(database);
    log.whole =
        !segments.isEmpty()
            && log.fitsSnapshot()
            && (!snapshots.isEmpty() || startOf(segments.get(0)) == 0)
            && (received || rebuilt || !Database.lacks(database, log.snapshotIndex));
    return log;
  }

  Set<Long> voters() {
    return voters;
  }

  Set<Long> learners() {
    return learners;
  }

  Set<Long> removed() {
    return removed;
  }

  long committed() {
    return committed;
  }

  /**
   * Whether a member could help to elect a leader that no majority of so many pods would notice.
   */
  boolean electsApart(long member, int pods) {
    int quorum = voters.size() / 2 + 1;
    return voters.contains(member) && (quorum == 1 ? pods > 1 : quorum + pods / 2 < pods);
  }

  /** Whether it certainly lacks the entry at an index. */
  boolean endsBefore(long index) {
    return readToEnd && lastIndex < index;
  }

  /** Whether a client may have written to it. */
  boolean hasWrites() {
    return hasWrites || snapshotIndex > 0;
  }

  /** Whether the database is there, and a snapshot for whatever the log no longer holds. */
  boolean isWhole() {
    return whole;
  }

  /** Whether the log goes on from the snapshot, up to all that it calls committed. */
  private boolean fitsSnapshot() {
    return !readToEnd
        || (!gap && lastIndex >= snapshotIndex && committed <= Math.max(lastEntry, snapshotIndex));
  }

  /** A segment's name ends with the index of its first entry. */
  private static long startOf(Path segment) {
    return Long.parseLong(String.valueOf(segment.getFileName()).substring(17, 33), 16);
  }

  private void readSnapshot(Path file) throws IOException {
    try (InputStream in = Disk.open(file)) {
      Proto snapshot =
          Proto.parse(ByteString.copyFrom(in.readNBytes(WalRecords.LONGEST))).message(2);
      Proto metadata = snapshot.message(2);
      Proto members = metadata.message(1);
      voters.addAll(members.numbers(1));
      learners.addAll(members.numbers(2));
      snapshotIndex = metadata.number(2);
      REMOVED
          .matcher(snapshot.string(1))
          .results()
          .forEach(id -> removed.add(Long.parseUnsignedLong(id.group(1), 16)));
    } catch (InvalidProtocolBufferException damaged) {
      // etcd falls back on an older snapshot too. Here the log alone has to do.
    }
  }

  private void readSegment(Path file) throws IOException {
    try (WalRecords records = new WalRecords(file)) {
      for (Optional<WalRecords.Item> item = records.next();
          item.isPresent();
          item = records.next()) {
        Proto data = item.get().data();
        switch ((int) item.get().type()) {
          case WalRecords.ENTRY -> readEntry(data);
          case WalRecords.STATE -> committed = data.number(3);
          case WalRecords.SNAPSHOT -> lastIndex = Math.max(lastIndex, data.number(1));
          default -> {}
        }
      }
      readToEnd &= !records.endedEarly();
    }
  }

  /** An entry replaces the one that had its index, and all after that. */
  private void readEntry(Proto entry) throws IOException {
    lastIndex = entry.number(3);
    gap |= lastIndex > Math.max(lastEntry, snapshotIndex) + 1;
    lastEntry = lastIndex;
    changes.tailMap(lastIndex, true).clear();
    try {
      if (entry.number(1) == CONF_CHANGE) {
        changes.put(lastIndex, entry.message(4));
      } else if (!hasWrites) {
        // A v3 request has a header, field 100. Field 4 is a put, and field 6 a transaction.
        Proto request = entry.message(4);
        hasWrites = request.has(100) && (request.has(4) || request.has(6));
      }
    } catch (InvalidProtocolBufferException torn) {
      // A crash has cut the last entry short, and etcd will drop it.
    }
  }

  private void apply(Proto change) {
    long id = change.number(3);
    if (change.number(2) == REMOVE) {
      voters.remove(id);
      learners.remove(id);
      removed.add(id);
    } else if (change.number(2) == ADD_VOTER && !removed.contains(id)) {
      learners.remove(id);
      voters.add(id);
    } else if (change.number(2) == ADD_LEARNER && !voters.contains(id)) {
      learners.add(id);
    }
  }
}
