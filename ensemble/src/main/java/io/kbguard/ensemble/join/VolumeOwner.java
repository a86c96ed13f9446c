package io.kbguard.ensemble.join;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The user to whom a step that runs as root leaves its files. It runs as root only where the
 * engine's user is unknown, so the volume has to tell.
 */
final class VolumeOwner {
  private static final String HOME = "kbguard";
  private static final int ROOT = 0;
  private static final int OTHERS_WRITE = 0002;
  private static final int SHARED_WRITE = 0022;
  private static final int SET_GROUP = 02000;

  /** The step's files lie no deeper than this in a volume. */
  private static final int DEPTH = 3;

  private VolumeOwner() {}

  /**
   * The kernel gives a process's folder to its user. Only Linux has one, and only Linux has pods.
   */
  static boolean stepIsRoot() throws IOException {
    Path process = Path.of("/proc/self");
    return Files.exists(process) && number(process.toRealPath(), "uid") == ROOT;
  }

  /**
   * Gives a file or a folder to the volume's owner, and takes the right to write from all others.
   * On a volume that shows no user but root, the engine can write only by the mode of the volume's
   * own folder. A path then gets that group and those rights, if the engine must write to it.
   */
  static void give(Path path, boolean engineWrites) throws IOException {
    Path parent = requireNonNull(path.toAbsolutePath().getParent());
    Path base = parent.endsWith(HOME) ? requireNonNull(parent.getParent()) : parent;
    int mode =
        Files.isDirectory(path, NOFOLLOW_LINKS) ? 0755 | (number(path, "mode") & SET_GROUP) : 0644;
    Optional<Path> owned = ownedByAUser(base);
    if (owned.isPresent()) {
      set(path, "mode", mode);
      if (changeOwner(path, number(owned.get(), "uid"), number(owned.get(), "gid"))) {
        return;
      }
    }
    if (engineWrites) {
      changeOwner(path, number(path, "uid"), number(base.toRealPath(), "gid"));
      mode |= number(base.toRealPath(), "mode") & SHARED_WRITE;
    }
    set(path, "mode", mode);
  }

  /** A file with a second name may be anybody's, so only plain files and folders count. */
  static boolean isOpenToAll(Path path) {
    try {
      return (number(path, "mode") & OTHERS_WRITE) != 0
          && (Files.isDirectory(path, NOFOLLOW_LINKS)
              || (Files.isRegularFile(path, NOFOLLOW_LINKS) && number(path, "nlink") == 1));
    } catch (IOException gone) {
      return false;
    }
  }

  /** Fails if the way to a folder has a link that the engine's user could have made. */
  static void requireNoPlantedLink(Path folder) throws IOException {
    for (Path each = folder.toAbsolutePath(); each.getParent() != null; each = each.getParent()) {
      // An image has links of its own, such as /var/run.
      if (Files.isSymbolicLink(each)
          && (each.endsWith(HOME)
              || number(each, "uid") != ROOT
              || !isRootsAlone(requireNonNull(each.getParent()).toRealPath()))) {
        throw new IOException(
            each + " is a symbolic link, which a step that runs as root does not follow");
      }
    }
  }

  private static boolean isRootsAlone(Path folder) throws IOException {
    return number(folder, "uid") == ROOT && (number(folder, "mode") & SHARED_WRITE) == 0;
  }

  /** Looks at a folder, at those above it on the same volume, and then at the data in it. */
  private static Optional<Path> ownedByAUser(Path base) throws IOException {
    Path real = base.toRealPath();
    Object device = Files.getAttribute(real, "unix:dev");
    Path folder = real;
    for (int level = 0; level < DEPTH && folder != null; level++, folder = folder.getParent()) {
      if (!Files.getAttribute(folder, "unix:dev").equals(device)) {
        break;
      }
      if (number(folder, "uid") != ROOT) {
        return Optional.of(folder);
      }
    }
    for (Path entry : VolumeFiles.list(real, ".*")) {
      if (Files.isDirectory(entry, NOFOLLOW_LINKS) && number(entry, "uid") != ROOT) {
        return Optional.of(entry);
      }
    }
    return Optional.empty();
  }

  /** Returns false if the container lacks the capability, or the file system has no owners. */
  private static boolean changeOwner(Path path, int user, int group) throws IOException {
    try {
      set(path, "gid", group);
      set(path, "uid", user);
      return true;
    } catch (FileSystemException e) {
      return false;
    }
  }

  private static void set(Path path, String attribute, int value) throws IOException {
    int mask = attribute.equals("mode") ? 07777 : -1;
    if ((number(path, attribute) & mask) != value) {
      Files.setAttribute(path, "unix:" + attribute, value, NOFOLLOW_LINKS);
    }
  }

  private static int number(Path path, String attribute) throws IOException {
    return (Integer) Files.getAttribute(path, "unix:" + attribute, NOFOLLOW_LINKS);
  }
}
