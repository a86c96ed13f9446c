package io.kbguard.linter.watch;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.util.Objects.requireNonNull;

import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.chart.LocalDependencies;
import io.kbguard.linter.files.FileBoundary;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Waits for a change to any file that a run of {@code lint} reads. */
public final class InputWatcher implements AutoCloseable {
  // An editor saves in several steps, and Git writes many files.
  private static final long QUIET_MILLIS = 20;
  private static final Pattern EDITORS_FILE =
      Pattern.compile("\\.(?!kbguard[.-](ya?ml|baseline)|helmignore).*|.*~|#.*#");

  private final WatchService service;

  public InputWatcher() throws IOException {
    service = FileSystems.getDefault().newWatchService();
  }

  /**
   * Watches some files, or the folders below them, and what the charts among them depend on. Call
   * it before each run, since folders come and go.
   */
  public void watch(Collection<Path> paths, FileBoundary boundary) throws IOException {
    Set<Path> seen = new HashSet<>();
    for (Path path : paths) {
      Path parent = FileBoundary.absolute(path).getParent();
      while (parent != null && !Files.isDirectory(parent)) {
        parent = parent.getParent();
      }
      if (parent != null && !Files.isDirectory(path)) {
        register(parent);
      }
      watchBelow(path, boundary.aroundInput(path), seen);
    }
  }

  private void watchBelow(Path path, FileBoundary boundary, Set<Path> seen) throws IOException {
    List<Path> next = new ArrayList<>();
    try {
      boundary.require(path);
      if (!Files.isDirectory(path)) {
        if (Files.isSymbolicLink(path)) {
          register(requireNonNull(path.toRealPath().getParent()));
        }
        return;
      }
      if (!seen.add(path.toRealPath())) {
        return;
      }
      try (Stream<Path> entries = Files.list(path)) {
        entries.filter(entry -> !isEditors(entry)).forEach(next::add);
      }
      if (ChartLoader.isChartFolder(path)) {
        for (Path dependency : LocalDependencies.foldersOf(path)) {
          watchBelow(dependency, boundary.aroundInput(dependency), seen);
        }
      }
    } catch (IOException unreadable) {
      // The run meets the same fault, and reports it.
      return;
    }
    register(path);
    for (Path entry : next) {
      watchBelow(entry, boundary, seen);
    }
  }

  private void register(Path folder) throws IOException {
    try {
      folder.register(service, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
    } catch (NoSuchFileException | AccessDeniedException unreadable) {
      // Nor can the run read it.
    } catch (IOException e) {
      throw new IOException("cannot watch " + folder + ": " + e.getMessage(), e);
    }
  }

  /** Returns once a file has changed, and no other has followed at once. */
  public void awaitChange() throws InterruptedException {
    boolean changed = false;
    WatchKey key = service.take();
    while (key != null) {
      changed |=
          key.pollEvents().stream()
              .anyMatch(event -> !(event.context() instanceof Path name && isEditors(name)));
      key.reset();
      key = changed ? service.poll(QUIET_MILLIS, TimeUnit.MILLISECONDS) : service.take();
    }
  }

  private static boolean isEditors(Path file) {
    return EDITORS_FILE.matcher(String.valueOf(file.getFileName())).matches();
  }

  @Override
  public void close() throws IOException {
    service.close();
  }
}
