package io.kbguard.ensemble.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Changes a member's volume so that a crash leaves each file either as it was or as it should be.
 */
public final class VolumeFiles {
  /** A config file or a member list has a few kilobytes. */
  private static final int LONGEST_FILE = 256 << 10;

  private static final String TEMPORARY = ".kbguard-tmp";
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

  private final JoinProgress progress;

  public VolumeFiles(JoinProgress progress) {
    this.progress = progress;
  }

  /** Returns a file's text, or nothing if there is no such file. */
  public static Optional<String> read(Path file) throws IOException {
    try (InputStream in = open(file)) {
      byte[] bytes = in.readNBytes(LONGEST_FILE + 1);
      if (bytes.length > LONGEST_FILE) {
        throw new IOException(file + " is longer than " + (LONGEST_FILE >> 10) + " KiB");
      }
      return Optional.of(new String(bytes, UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /** Opens a plain file. A pipe or a device could keep the step waiting for ever. */
  public static InputStream open(Path file) throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
      throw new IOException(file + " is not a regular file");
    }
    return Files.newInputStream(file);
  }

  /** Returns the path that a setting in one of the member's files names. */
  public static Path path(String text, String setting) throws IOException {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new IOException(setting + " is not a path: " + e.getReason(), e);
    }
  }

  /** Returns a folder's entries in order. A folder that cannot be read is an error, never empty. */
  public static List<Path> list(Path folder, String namePattern) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> String.valueOf(entry.getFileName()).matches(namePattern))
          .sorted()
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  /**
   * Takes from others the right to write to a file, or to a folder and its entries, where an
   * earlier step has left that. A read-only volume stays as it is, since nobody can write there.
   */
  public static void restrict(Path path, boolean engineWrites) throws IOException {
    if (!VolumeOwner.stepIsRoot() || !Files.exists(path, NOFOLLOW_LINKS)) {
      return;
    }
    List<Path> paths = new ArrayList<>(List.of(folderOf(path).resolve(path.getFileName())));
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      paths.addAll(list(path, ".*"));
    }
    for (Path each : paths) {
      if (VolumeOwner.isOpenToAll(each) && Files.isWritable(each)) {
        VolumeOwner.give(each, engineWrites);
      }
    }
  }

  /** Writes a file that the engine may change, in a folder that it may change. */
  public void write(Path file, String text) throws IOException {
    write(file, text, true);
  }

  /** Writes a file that the engine only reads, in a folder that it only reads. */
  public void writeReadOnly(Path file, String text) throws IOException {
    write(file, text, false);
  }

  private void write(Path file, String text, boolean engineWrites) throws IOException {
    Path folder = folderOf(file);
    // The rename replaces a link, and leaves alone whatever that leads to.
    if (!Files.isSymbolicLink(file) && read(file).filter(text::equals).isPresent()) {
      restrict(file, engineWrites);
      return;
    }
    progress.checkpoint("write " + file);
    Path temporary = folder.resolve(file.getFileName() + TEMPORARY);
    try {
      createFolder(folder, engineWrites);
      Files.deleteIfExists(temporary);
      Files.writeString(
          temporary,
          text,
          StandardOpenOption.CREATE_NEW,
          StandardOpenOption.WRITE,
          StandardOpenOption.SYNC);
      handOver(temporary, engineWrites);
    } catch (IOException e) {
      discard(temporary, e);
      throw new IOException("cannot write " + file + ": " + reason(e), e);
    }
    progress.checkpoint("rename " + temporary);
    Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
    sync(folder);
    progress.checkpoint("wrote " + file);
  }

  /** A part of a file would keep room that a full volume lacks. */
  private static void discard(Path temporary, IOException failure) {
    try {
      Files.deleteIfExists(temporary);
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
  }

  /** Removes one of the step's own notes. Data is never removed, only moved aside. */
  public void removeNote(Path file) throws IOException {
    if (Files.exists(file, NOFOLLOW_LINKS)) {
      Path folder = folderOf(file);
      progress.checkpoint("remove " + file);
      Files.delete(file);
      sync(folder);
    }
  }

  /** Renames a file or a folder, and returns its new name. */
  public Path moveAside(Path path) throws IOException {
    Path folder = folderOf(path);
    progress.checkpoint("move aside " + path);
    String name = path.getFileName() + ".aside-" + STAMP.format(Instant.now());
    Path aside = path.resolveSibling(name);
    for (int n = 2; Files.exists(aside, NOFOLLOW_LINKS); n++) {
      aside = path.resolveSibling(name + "-" + n);
    }
    try {
      Files.move(path, aside, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new IOException("cannot move aside " + reason(e), e);
    }
    sync(folder);
    progress.checkpoint("moved aside " + path);
    return aside;
  }

  /** Names the cause of a failed file operation; the JDK often gives the path alone. */
  public static String reason(IOException failure) {
    return failure instanceof AccessDeniedException
        ? "permission denied: " + failure.getMessage()
        : String.valueOf(failure.getMessage());
  }

  private static void createFolder(Path folder, boolean engineWrites) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(requireNonNull(folder.getParent()), true);
      // A crash must not leave a folder under its real name that the engine cannot write to.
      Path temporary = folder.resolveSibling(folder.getFileName() + TEMPORARY);
      Files.deleteIfExists(temporary);
      Files.createDirectory(temporary);
      handOver(temporary, engineWrites);
      Files.move(temporary, folder, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private static void handOver(Path path, boolean engineWrites) throws IOException {
    if (VolumeOwner.stepIsRoot()) {
      VolumeOwner.give(path, engineWrites);
    }
  }

  /** Returns the folder in which a path is about to change. */
  private static Path folderOf(Path path) throws IOException {
    Path folder = requireNonNull(path.toAbsolutePath().getParent());
    if (VolumeOwner.stepIsRoot()) {
      VolumeOwner.requireNoPlantedLink(folder);
    }
    return folder;
  }

  private static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder)) {
      channel.force(true);
    }
  }
}
