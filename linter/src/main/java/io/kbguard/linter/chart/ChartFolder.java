package io.kbguard.linter.chart;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads the regular files below a folder. A link is followed only within the boundary. */
final class ChartFolder {
  private final FileBoundary boundary;
  private final ChartSizeLimit limit;
  private final Map<String, byte[]> files = new TreeMap<>();
  private final Set<Path> linksFollowed = new HashSet<>();

  private ChartFolder(FileBoundary boundary, ChartSizeLimit limit) {
    this.boundary = boundary;
    this.limit = limit;
  }

  /** Returns the files by their path below the folder. */
  static Map<String, byte[]> read(Path folder, FileBoundary boundary, ChartSizeLimit limit)
      throws IOException, InputException {
    ChartFolder reader = new ChartFolder(boundary, limit);
    limit.takeEntry();
    reader.follow(folder, "");
    return reader.files;
  }

  private void follow(Path folder, String prefix) throws IOException, InputException {
    boundary.require(folder);
    Path real = folder.toRealPath();
    if (!linksFollowed.add(real)) {
      throw new FileSystemLoopException(folder.toString());
    }
    list(folder, prefix);
    linksFollowed.remove(real);
  }

  private void list(Path folder, String prefix) throws IOException, InputException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        String name = String.valueOf(entry.getFileName());
        if (!name.equalsIgnoreCase(".git")) {
          limit.takeEntry();
          add(entry, prefix + name);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    for (Path file : boundary.unwrittenIn(folder)) {
      limit.takeEntry();
      keep(prefix + file.getFileName(), boundary.read(file));
    }
  }

  private void add(Path entry, String path) throws IOException, InputException {
    if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
      list(entry, path + "/");
    } else if (Files.isDirectory(entry)) {
      follow(entry, path + "/");
    } else if (Files.isRegularFile(entry)) {
      keep(path, boundary.read(entry));
    } else {
      boundary.require(entry);
    }
  }

  private void keep(String path, byte[] content) throws InputException {
    limit.takeBytes(content.length);
    files.put(path, content);
  }
}
