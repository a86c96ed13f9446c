package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Disk;
import io.kbguard.ensemble.join.Progress;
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
final class HeldFiles {
  private final List<Path> paths;
  private final Disk disk;
  private final Progress progress;

  /** The first path must be the one whose absence keeps a server from using the others. */
  HeldFiles(List<Path> paths, Disk disk, Progress progress) {
    this.paths = paths;
    this.disk = disk;
    this.progress = progress;
  }

  boolean exist() {
    return paths.stream().map(HeldFiles::held).anyMatch(Files::exists);
  }

  void hold() throws IOException {
    for (Path path : paths) {
      if (Files.exists(path)) {
        rename(path, held(path));
      }
    }
  }

  /** Undoes {@link #hold}, for a member that has not synced since. */
  void putBack() throws IOException {
    for (int index = paths.size() - 1; index >= 0; index--) {
      Path path = paths.get(index);
      if (Files.isDirectory(path) && Disk.list(path, ".*").isEmpty()) {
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
  void moveAside() throws IOException {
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
