package io.kbguard.engines.zookeeper.storage;

import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.TxnLog;
import org.apache.zookeeper.server.persistence.Util;

/**
 * How far a member's snapshots and logs reach, and whether they belong together.
 *
 * @param exists whether there is anything that a server could have acknowledged
 * @param zxid the last transaction
 * @param staged whether it has no epoch, and so was put here by a restore or a standalone server
 * @param flaw why the member may lack writes that it once had
 */
public record StoredData(
    boolean exists, long zxid, long acceptedEpoch, boolean staged, Optional<String> flaw) {
  public static final StoredData NONE = new StoredData(false, 0, 0, false, Optional.empty());

  /** What a server would replay on top of a snapshot. */
  private record Replay(long last, boolean hasGap) {}

  public static StoredData read(DataFolders folders) throws IOException {
    OptionalLong newest =
        VolumeFiles.list(folders.snapshots(), "snapshot\\..*").stream()
            .mapToLong(file -> Util.getZxidFromName(String.valueOf(file.getFileName()), "snapshot"))
            .max();
    List<Path> logs = VolumeFiles.list(folders.logs(), "log\\..*");
    if (newest.isEmpty()) {
      return logs.isEmpty()
          ? NONE
          : new StoredData(
              true,
              0,
              0,
              false,
              Optional.of("it has transaction logs, but the snapshots are lost"));
    }
    long snapshot = newest.getAsLong();
    OptionalLong epoch = number(folders.currentEpoch());
    // A founder that has seen no quorum has a snapshot too, and so may a joiner that never synced.
    // A standalone server has no epoch, nor has a snapshot that a person has put here.
    if (logs.isEmpty() && epoch.orElse(snapshot) <= 0) {
      return NONE;
    }
    Optional<Replay> replay = replay(folders, logs, snapshot);
    long zxid = Math.max(snapshot, replay.map(Replay::last).orElse(0L));
    Optional<String> flaw = Optional.empty();
    if (replay.filter(Replay::hasGap).isPresent()
        || (zxid >> 32 > epoch.orElse(Long.MAX_VALUE) && !folders.isChangingEpoch())) {
      flaw = Optional.of("its snapshots are older than its transaction logs");
    } else if (folders.areSeparate() && epoch.isPresent()) {
      flaw = missingLogs(folders, snapshot, replay);
    }
    return new StoredData(
        true, zxid, number(folders.acceptedEpoch()).orElse(0), epoch.isEmpty(), flaw);
  }

  /** Looks for signs that the logs are not those that the server left beside these snapshots. */
  private static Optional<String> missingLogs(
      DataFolders folders, long snapshot, Optional<Replay> replay) throws IOException {
    VolumeStamp stamp = new VolumeStamp(folders);
    // A server makes this folder at its start, even if it never logs a transaction.
    if (!Files.isDirectory(folders.logs())) {
      return Optional.of("it has snapshots, but the transaction logs are lost");
    }
    if (stamp.differs()) {
      return Optional.of("its snapshots and its transaction logs are from different times");
    }
    // A zxid whose lower half is 0 opens an epoch, and belongs to no transaction.
    boolean hasTransactions = (int) snapshot != 0;
    return replay
        .map(Replay::last)
        .filter(
            last ->
                Math.max(last, snapshot) < stamp.zxid()
                    || (hasTransactions && last < snapshot && snapshot != stamp.zxid()))
        .map(last -> "its transaction logs end too early");
  }

  /** Whether this member has seen a transaction or a leader that comes after the given zxid. */
  public boolean isAheadOf(long other) {
    return zxid > other || acceptedEpoch > other >> 32;
  }

  public static OptionalLong number(Path file) throws IOException {
    Optional<String> text = VolumeFiles.read(file).map(String::strip);
    return text.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(text.get().matches("[0-9]{1,18}") ? Long.parseLong(text.get()) : -1);
  }

  /** Returns nothing for a log that cannot be parsed, which the server will report in detail. */
  private static Optional<Replay> replay(DataFolders folders, List<Path> logs, long snapshot)
      throws IOException {
    for (Path log : logs) {
      VolumeFiles.open(log).close();
    }
    if (logs.isEmpty()) {
      return Optional.of(new Replay(0, false));
    }
    try (TxnLog.TxnIterator transactions =
        new FileTxnLog.FileTxnIterator(folders.logs().toFile(), snapshot, false)) {
      long last = 0;
      boolean hasGap = false;
      for (boolean more = transactions.getHeader() != null; more; more = transactions.next()) {
        long zxid = transactions.getHeader().getZxid();
        long reached = Math.max(last, snapshot);
        hasGap |= zxid > reached + 1 && (int) zxid != 1;
        last = zxid;
      }
      return Optional.of(new Replay(last, hasGap));
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }
}
