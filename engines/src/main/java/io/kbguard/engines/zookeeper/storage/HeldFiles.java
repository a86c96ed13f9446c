package io.kbguard.engines.zookeeper.storage;

import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * Keeps a member's files out of its server's sight for one start, under the names {@code
 * NAME.held}. ZooKeeper has no other way to run a server that has data and casts no vote.
 */
public final class HeldFiles {
  private final List<Path> paths;
  private final VolumeFiles disk;
  private final JoinProgress progress;

  /** The first path must be the one whose absence keeps a server from using the others. */
  public HeldFiles(List<Path> paths, VolumeFiles disk, JoinProgress progress) {
    this.paths = paths;
    this.disk = disk;
    this.progress = progress;
  }

  public boolean exist() {
    return paths.stream().map(HeldFiles::held).anyMatch(Files::exists);
  }

  public void hold() throws IOException {
    for (Path path : paths) {
      if (Files.exists(path)) {
        rename(path, held(path));
      }
    }
  }

  /** Undoes {@link #hold}, for a member that has not synced since. */
  public void putBack() throws IOException {
    for (int index = paths.size() - 1; index >= 0; index--) {
      Path path = paths.get(index);
      if (Files.isDirectory(path) && VolumeFiles.list(path, ".*").isEmpty()) {
        // The idle server made it, and it would pass for a folder that was never lost.
        disk.removeNote(path);
      }
      if (Files.exists(held(path))) {
        if (Files.isDirectory(path)) {
          disk.moveAside(path);
        }
        rename(held(path), path);
      }
    }
  }

  /** Gives up the files for good, for a member that has synced since. */
  public void moveAside() throws IOException {
    for (Path path : paths) {
      if (Files.exists(held(path))) {
        disk.moveAside(held(path));
      }
    }
  }

  private void rename(Path from, Path to) throws IOException {
    progress.checkpoint("rename " + from);
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel folder = FileChannel.open(to.resolveSibling("."))) {
      folder.force(true);
    }
  }

  private static Path held(Path path) {
    return path.resolveSibling(path.getFileName() + ".held");
  }
}
