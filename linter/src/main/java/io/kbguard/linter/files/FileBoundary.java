package io.kbguard.linter.files;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.chart.LocalDependencies;
import io.kbguard.linter.source.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The files that a run may touch. A repository may be a stranger's, so no link, dependency or
 * setting in it may lead out of it, nor into {@code .git}, where CI keeps its token. Outside Git,
 * each path that the user names is confined on its own.
 */
public final class FileBoundary {
  /** Confines each path that the user names to the Git repository that holds it, or its folder. */
  public static final FileBoundary REPOSITORIES = new FileBoundary(List.of(), false, Map.of());

  private static final String GIT = ".git";
  private static final int MAX_BYTES = 64 << 20;

  private final List<Path> roots;
  private final boolean shared;
  private final Map<Path, byte[]> pending;

  private FileBoundary(List<Path> roots, boolean shared, Map<Path, byte[]> pending) {
    this.roots = roots;
    this.shared = shared;
    this.pending = pending;
  }

  public static FileBoundary within(Path root) {
    return new FileBoundary(List.of(absolute(root)), true, Map.of());
  }

  /** Returns the boundary of settings that lie in a folder outside Git. */
  public static FileBoundary ofSettings(Path folder) {
    return new FileBoundary(List.of(absolute(folder)), false, Map.of());
  }

  /** Returns the boundary of what lies below a path that the user has named. */
  public FileBoundary around(Path named) {
    return rootOf(named)
        .map(root -> holds(named) ? this : new FileBoundary(List.of(root), true, pending))
        .orElseGet(() -> new FileBoundary(folderOf(named).stream().toList(), false, pending));
  }

  /** The same for a chart or a manifest, which gains nothing from settings that lie above it. */
  public FileBoundary aroundInput(Path named) {
    return (shared ? this : new FileBoundary(List.of(), false, pending)).around(named);
  }

  /** Whether Git or the user has drawn the bounds, so that all charts within them share them. */
  public boolean isShared() {
    return shared;
  }

  private boolean holds(Path path) {
    return roots.stream().anyMatch(absolute(path)::startsWith);
  }

  private Optional<Path> rootOf(Path path) {
    return holds(path) ? Optional.of(roots.get(0)) : repositoryOf(path);
  }

  /**
   * Returns what a path outside Git may not leave: itself if it is a folder, else the chart or the
   * folder that holds it. A shell's pipes and standard streams are links, and belong to no folder.
   */
  private static Optional<Path> folderOf(Path named) {
    Path path = absolute(named);
    if (Stream.of("/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self/fd")
        .anyMatch(path::startsWith)) {
      return Optional.empty();
    }
    return Files.isDirectory(path)
        ? Optional.of(path)
        : Stream.iterate(path.getParent(), Objects::nonNull, Path::getParent)
            .filter(ChartLoader::isChartFolder)
            .findFirst()
            .or(() -> Optional.ofNullable(path.getParent()));
  }

  /**
   * Returns the boundary of a chart that lies within this one. Outside Git that is its own folder
   * and those of the charts that it depends on.
   */
  public FileBoundary ofChart(Path folder) throws IOException {
    require(folder);
    return shared ? this : new FileBoundary(LocalDependencies.foldersOf(folder), false, pending);
  }

  /**
   * Whether the author of an input could have filled a folder, which then must not serve as a
   * cache.
   */
  public boolean exposes(Path folder, Path input) {
    Path top = rootOf(input).orElseGet(() -> absolute(input));
    try {
      return absolute(folder).startsWith(top) || real(folder).startsWith(real(top));
    } catch (IOException e) {
      return true;
    }
  }

  /** Returns a view in which some files, given by their real paths, have another content. */
  public FileBoundary with(Map<Path, byte[]> contents) {
    return new FileBoundary(roots, shared, contents);
  }

  /** Returns the files in a folder that this view has, and the disk has not. */
  public List<Path> unwrittenIn(Path folder) throws IOException {
    Path real = pending.isEmpty() ? folder : real(folder);
    return pending.keySet().stream()
        .filter(file -> real.equals(file.getParent()))
        .filter(file -> Files.notExists(file, LinkOption.NOFOLLOW_LINKS))
        .map(file -> folder.resolve(file.getFileName()))
        .toList();
  }

  /** Returns the innermost repository around a path. A link in one cannot lead into another. */
  public static Optional<Path> repositoryOf(Path path) {
    Path whole = absolute(path);
    Optional<Path> found = Optional.empty();
    Path folder = requireNonNull(whole.getRoot());
    for (Path name : whole) {
      folder = folder.resolve(name);
      if (found.isPresent() && Files.isSymbolicLink(folder)) {
        break;
      }
      found = Files.exists(folder.resolve(GIT)) ? Optional.of(folder) : found;
    }
    return found;
  }

  /** Refuses a path that leads out. It need not exist. */
  public void require(Path path) throws IOException {
    if (roots.isEmpty()) {
      return;
    }
    Path real = real(path);
    for (Path root : roots) {
      Path realRoot = real(root);
      if (real.startsWith(realRoot)) {
        if (isGitData(realRoot.relativize(real))) {
          throw new IOException(shown(path) + " leads into " + GIT);
        }
        return;
      }
    }
    throw new IOException(
        "%s leads out of %s; to allow that, name a wider folder with --root"
            .formatted(shown(path), roots.get(0)));
  }

  /** Whether a relative path lies in Git's own folder. */
  public static boolean isGitData(Path relative) {
    return Stream.of(relative.toString().split("/")).anyMatch(GIT::equalsIgnoreCase);
  }

  public byte[] read(Path file) throws IOException {
    require(file);
    byte[] content = pending.isEmpty() ? null : pending.get(real(file));
    if (content != null) {
      return content;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, shown(file));
    }
  }

  /** Reads a stream to its end, unless it is larger than any input may be. */
  public static byte[] read(InputStream in, String name) throws IOException {
    byte[] content = in.readNBytes(MAX_BYTES + 1);
    if (content.length > MAX_BYTES) {
      throw new IOException(name + " is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    return content;
  }

  /** Refuses a pipe, a socket or a device, which could keep a reader waiting for ever. */
  public static void requireOrdinary(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file)) {
      throw new IOException(shown(file) + " is not a regular file");
    }
  }

  /** Reads one of the repository's files of settings, findings, rules or values. */
  public SourceFile text(Path file) throws IOException {
    if (!roots.isEmpty()) {
      require(file);
      requireOrdinary(file);
    }
    return SourceFile.decode(shown(file), read(file));
  }

  /** Replaces a file in one step, so that an interruption leaves the old one whole. */
  public void write(Path file, byte[] content) throws IOException {
    require(file);
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      Files.write(file, content);
      return;
    }
    Path target = real(file);
    Path draft = target.resolveSibling(".kbguard-" + UUID.randomUUID());
    try {
      Files.write(draft, content, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
      if (Files.exists(target)
          && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException | AccessDeniedException e) {
      throw new IOException("its folder does not exist, or cannot be written", e);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  public void append(Path file, byte[] content) throws IOException {
    require(file);
    // The link is resolved here, so that one that dangles creates no file at its far end.
    Files.write(
        real(file),
        content,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND,
        LinkOption.NOFOLLOW_LINKS);
  }

  /** Resolves the links in as much of a path as exists. */
  public static Path real(Path path) throws IOException {
    Path whole = path.toAbsolutePath();
    Path parent = whole.getParent();
    return Files.exists(whole) || parent == null
        ? whole.toRealPath()
        : real(parent).resolve(whole.getFileName()).normalize();
  }

  public static Path absolute(Path path) {
    return path.toAbsolutePath().normalize();
  }

  /** Returns a path as the user would type it: from the current folder, if it lies below that. */
  public static String shown(Path path) {
    Path here = Path.of("").toAbsolutePath();
    Path plain = path.normalize();
    return (plain.startsWith(here) && !plain.equals(here) ? here.relativize(plain) : plain)
        .toString();
  }
}
