package io.kbguard.engines.zookeeper.storage;

import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The zxid with which a pod last started, noted beside both its snapshots and its logs. If one of
 * the two volumes is later lost, or replaced by an older copy, the notes no longer agree.
 */
public final class VolumeStamp {
  private static final String NAME = "kbguard-stamp";
  private static final String NONE = "none";

  private final DataFolders folders;
  private final List<String> withSnapshots;
  private final String withLogs;

  public VolumeStamp(DataFolders folders) throws IOException {
    this.folders = folders;
    withSnapshots = read(folders.snapshots()).lines().toList();
    withLogs = read(folders.logs());
  }

  boolean differs() {
    return !withSnapshots.contains(withLogs);
  }

  /** Returns the zxid of the last start, or 0 if that is not known. */
  public long zxid() {
    return withLogs.matches("\\p{XDigit}{1,15}") ? Long.parseLong(withLogs, 16) : 0;
  }

  /** The snapshots' note first allows both values, so that the two agree after a crash anywhere. */
  public void renew(long zxid, VolumeFiles disk) {
    if (!folders.areSeparate()) {
      return;
    }
    String next = Long.toHexString(zxid);
    try {
      if (!withLogs.equals(next)) {
        disk.write(folders.snapshots().resolve(NAME), withLogs + "\n" + next + "\n");
        disk.write(folders.logs().resolve(NAME), next + "\n");
      }
      disk.write(folders.snapshots().resolve(NAME), next + "\n");
    } catch (IOException e) {
      // The notes still agree. A server on a full volume must start, to purge its old files.
    }
  }

  private static String read(Path folder) throws IOException {
    return VolumeFiles.read(folder.resolve(NAME)).orElse(NONE).strip();
  }
}
