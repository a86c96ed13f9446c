package io.kbguard.engines.zookeeper.storage;

import io.kbguard.engines.zookeeper.config.ZooCfg;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The folders in which ZooKeeper keeps its snapshots and its transaction logs. */
public record DataFolders(Path dataDir, Path logDir) {
  private static final String FORMAT = "version-2";

  public static DataFolders of(ZooCfg config, Path file) throws IOException, JoinException {
    Path data =
        config.path("dataDir").orElseThrow(() -> new JoinException(file + " sets no dataDir"));
    return new DataFolders(data, config.path("dataLogDir").orElse(data));
  }

  public Path myId() {
    return dataDir.resolve("myid");
  }

  /** The marker that lets an empty server vote. The server consumes it. */
  public Path initialize() {
    return logDir.resolve("initialize");
  }

  public Path snapshots() {
    return dataDir.resolve(FORMAT);
  }

  public Path logs() {
    return logDir.resolve(FORMAT);
  }

  public Path currentEpoch() {
    return snapshots().resolve("currentEpoch");
  }

  public Path acceptedEpoch() {
    return snapshots().resolve("acceptedEpoch");
  }

  /** Whether a server died as it wrote a new epoch, which the next one completes. */
  boolean isChangingEpoch() {
    return Files.exists(snapshots().resolve("currentEpoch.tmp"));
  }

  boolean areSeparate() {
    return !dataDir.normalize().equals(logDir.normalize());
  }

  public boolean hasSnapshot() throws IOException {
    return !VolumeFiles.list(snapshots(), "snapshot\\..*").isEmpty();
  }

  /**
   * Leaves nothing that would let a server vote, or keep it from starting. The snapshots go first,
   * since no server starts from logs alone.
   *
   * @return the folders' new names
   */
  public List<Path> moveAside(VolumeFiles disk) throws IOException {
    List<Path> moved = new ArrayList<>();
    for (Path folder : List.of(snapshots(), logs())) {
      if (!VolumeFiles.list(folder, "(?!kbguard-).*").isEmpty()) {
        moved.add(disk.moveAside(folder));
      }
    }
    return moved;
  }
}
