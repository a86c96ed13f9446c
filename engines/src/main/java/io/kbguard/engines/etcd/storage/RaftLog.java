package io.kbguard.engines.etcd.storage;

import com.google.protobuf.InvalidProtocolBufferException;
import io.kbguard.engines.etcd.storage.WalRecord.ConfChange;
import io.kbguard.engines.etcd.storage.WalRecord.SnapFile;
import io.kbguard.ensemble.join.VolumeFiles;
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
public final class RaftLog {
  private static final String SEGMENT = "\\p{XDigit}{16}-[0-7]\\p{XDigit}{15}\\.wal";
  private static final Pattern REMOVED = Pattern.compile("/0/removed_members/(\\p{XDigit}{1,16})");

  private final Set<Long> voters = new HashSet<>();
  private final Set<Long> learners = new HashSet<>();
  private final Set<Long> removed = new HashSet<>();
  private final NavigableMap<Long, ConfChange> changes = new TreeMap<>();
  private long snapshotIndex;
  private long lastIndex;
  private long lastEntry;
  private long committed;
  private boolean gap;
  private boolean readToEnd = true;
  private boolean hasWrites;
  private boolean whole;

  private RaftLog() {}

  public static RaftLog read(Path walDir, Path snapDir) throws IOException {
    RaftLog log = new RaftLog();
    List<Path> snapshots = VolumeFiles.list(snapDir, ".*\\.snap");
    if (!snapshots.isEmpty()) {
      log.readSnapshot(snapshots.get(snapshots.size() - 1));
    }
    List<Path> segments = VolumeFiles.list(walDir, SEGMENT);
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
            && (received || rebuilt || !BoltDatabase.lacks(database, log.snapshotIndex));
    return log;
  }

  public Set<Long> voters() {
    return voters;
  }

  Set<Long> learners() {
    return learners;
  }

  public Set<Long> removed() {
    return removed;
  }

  public long committed() {
    return committed;
  }

  /**
   * Whether a member could help to elect a leader that no majority of so many pods would notice.
   */
  public boolean electsApart(long member, int pods) {
    int quorum = voters.size() / 2 + 1;
    return voters.contains(member) && (quorum == 1 ? pods > 1 : quorum + pods / 2 < pods);
  }

  /** Whether it certainly lacks the entry at an index. */
  public boolean endsBefore(long index) {
    return readToEnd && lastIndex < index;
  }

  /** Whether a client may have written to it. */
  public boolean hasWrites() {
    return hasWrites || snapshotIndex > 0;
  }

  /** Whether the database is there, and a snapshot for whatever the log no longer holds. */
  public boolean isWhole() {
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
    try (InputStream in = VolumeFiles.open(file)) {
      SnapFile snapshot = SnapFile.parse(in.readNBytes(WalReader.LONGEST));
      voters.addAll(snapshot.voters());
      learners.addAll(snapshot.learners());
      snapshotIndex = snapshot.index();
      REMOVED
          .matcher(snapshot.store())
          .results()
          .forEach(id -> removed.add(Long.parseUnsignedLong(id.group(1), 16)));
    } catch (InvalidProtocolBufferException damaged) {
      // etcd falls back on an older snapshot too. Here the log alone has to do.
    }
  }

  private void readSegment(Path file) throws IOException {
    try (WalReader records = new WalReader(file)) {
      for (Optional<WalRecord> item = records.next(); item.isPresent(); item = records.next()) {
        WalRecord record = item.get();
        switch ((int) record.type()) {
          case WalRecord.ENTRY -> readEntry(record);
          case WalRecord.STATE -> committed = record.index();
          case WalRecord.SNAPSHOT -> lastIndex = Math.max(lastIndex, record.index());
          default -> {}
        }
      }
      readToEnd &= !records.endedEarly();
    }
  }

  /** An entry replaces the one that had its index, and all after that. */
  private void readEntry(WalRecord entry) {
    lastIndex = entry.index();
    gap |= lastIndex > Math.max(lastEntry, snapshotIndex) + 1;
    lastEntry = lastIndex;
    changes.tailMap(lastIndex, true).clear();
    try {
      Optional<ConfChange> change = entry.confChange();
      if (change.isPresent()) {
        changes.put(lastIndex, change.get());
      } else if (!hasWrites) {
        hasWrites = entry.isClientWrite();
      }
    } catch (InvalidProtocolBufferException torn) {
      // A crash has cut the last entry short, and etcd will drop it.
    }
  }

  private void apply(ConfChange change) {
    long id = change.member();
    if (change.type() == ConfChange.REMOVE) {
      voters.remove(id);
      learners.remove(id);
      removed.add(id);
    } else if (change.type() == ConfChange.ADD_VOTER && !removed.contains(id)) {
      learners.remove(id);
      voters.add(id);
    } else if (change.type() == ConfChange.ADD_LEARNER && !voters.contains(id)) {
      learners.add(id);
    }
  }
}
