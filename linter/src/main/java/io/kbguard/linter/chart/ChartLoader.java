package io.kbguard.linter.chart;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.InputException;
import io.kbguard.linter.Reach;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Reads a chart from a folder or a package, and finds its {@code file://} dependencies. */
public final class ChartLoader {
  private static final int MAX_NESTING = 16;
  private static final int MAX_UNPACKED_BYTES = 100 << 20;
  private static final String LOCAL = "file://";

  private ChartLoader() {}

  public static boolean isChartFolder(Path path) {
    return Files.isRegularFile(path.resolve("Chart.yaml"));
  }

  public static Chart load(Path path) throws InputException {
    return load(path, Reach.REPOSITORIES.around(path));
  }

  /** Refuses a link or a dependency that leads out of reach. */
  public static Chart load(Path path, Reach reach) throws InputException {
    try {
      return Files.isDirectory(path)
          ? folder(path, reach, 0)
          : unpack(path.toString(), reach.read(path), 0);
    } catch (IOException e) {
      throw InputException.of(e);
    } catch (InvalidPathException e) {
      throw new InputException(String.valueOf(e.getMessage()));
    } catch (UncheckedIOException e) {
      throw InputException.of(requireNonNull(e.getCause()));
    }
  }

  private static Chart folder(Path folder, Reach reach, int depth)
      throws IOException, InputException {
    Map<String, byte[]> files = new TreeMap<>();
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      // One at a time, so that the walk ends at the first link that leads out.
      for (Iterator<Path> walk = all.iterator(); walk.hasNext(); ) {
        Path file = walk.next();
        Path relative = folder.relativize(file);
        if (Reach.isGitData(relative)) {
          continue;
        }
        if (Files.isRegularFile(file)) {
          files.put(relative.toString(), reach.read(file));
        } else {
          reach.require(file);
        }
      }
    }
    String name = String.valueOf(folder.toAbsolutePath().normalize().getFileName());
    Chart chart = assemble(name, folder.normalize().toString(), files, depth);
    for (Node dependency : chart.requirements()) {
      String repository = dependency.get("repository").text();
      String wanted = dependency.get("name").text();
      boolean vendored =
          chart.dependencies().values().stream()
              .anyMatch(each -> each.metadata().get("name").text().equals(wanted));
      if (repository.startsWith(LOCAL) && !vendored) {
        Path source = folder.resolve(repository.substring(LOCAL.length()));
        reach.require(source);
        // Findings name the shortened path, and --fix edits it.
        reach.require(source.normalize());
        if (!isChartFolder(source)) {
          throw new InputException(
              "the dependency `" + wanted + "` is not at " + source.normalize());
        }
        chart
            .dependencies()
            .put("local-" + chart.dependencies().size(), folder(source, reach, depth + 1));
      }
    }
    return chart;
  }

  private static Chart unpack(String location, byte[] archive, int depth)
      throws IOException, InputException {
    Map<String, byte[]> files = new TreeMap<>();
    String top = "";
    int room = MAX_UNPACKED_BYTES;
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new GZIPInputStream(new ByteArrayInputStream(archive)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path name = Path.of(entry.getName()).normalize();
        if (name.isAbsolute() || name.startsWith("..")) {
          throw new InputException("the package has a file outside its folder: " + entry.getName());
        }
        if (entry.getSize() > room) {
          throw new InputException(
              "the package unpacks to more than " + (MAX_UNPACKED_BYTES >> 20) + " MiB");
        }
        if (entry.isFile() && name.getNameCount() > 1) {
          byte[] content = tar.readNBytes(room);
          room -= content.length;
          top = name.getName(0).toString();
          files.put(name.subpath(1, name.getNameCount()).toString(), content);
        }
      }
    } catch (IOException e) {
      throw new InputException(
          location
              + " is damaged, or is not a packaged chart"
              + (e.getMessage() == null ? "" : ": " + e.getMessage()));
    }
    return assemble(top, location + "/" + top, files, depth);
  }

  /** Separates a chart's own files from the subcharts under {@code charts}. */
  private static Chart assemble(String folder, String location, Map<String, byte[]> all, int depth)
      throws IOException, InputException {
    if (depth > MAX_NESTING) {
      throw new InputException(
          "the dependencies form a loop, or nest more than " + MAX_NESTING + " deep");
    }
    Map<String, byte[]> own = new TreeMap<>();
    Map<String, Map<String, byte[]>> nested = new TreeMap<>();
    Map<String, Chart> dependencies = new TreeMap<>();
    String below = location.isEmpty() ? "" : location + "/";
    for (Map.Entry<String, byte[]> file : all.entrySet()) {
      String[] parts = file.getKey().split("/", 3);
      if (parts.length == 3
          && all.containsKey("charts/" + parts[1] + "/Chart.yaml")
          && parts[0].equals("charts")) {
        nested.computeIfAbsent(parts[1], name -> new TreeMap<>()).put(parts[2], file.getValue());
      } else if (parts.length == 2 && parts[0].equals("charts") && parts[1].endsWith(".tgz")) {
        dependencies.put(
            parts[1] + ".d", unpack(below + file.getKey(), file.getValue(), depth + 1));
      } else {
        own.put(file.getKey(), file.getValue());
      }
    }
    for (Map.Entry<String, Map<String, byte[]>> each : nested.entrySet()) {
      dependencies.put(
          each.getKey(),
          assemble(each.getKey(), below + "charts/" + each.getKey(), each.getValue(), depth + 1));
    }
    if (!own.containsKey("Chart.yaml")) {
      throw new InputException("it is not a chart: there is no Chart.yaml");
    }
    Node metadata = read(own, "Chart.yaml");
    // Charts of apiVersion v1 list their dependencies in a file of their own.
    Node requirements =
        metadata.get("dependencies").or(read(own, "requirements.yaml").get("dependencies"));
    return new Chart(folder, location, metadata, requirements.items(), own, dependencies);
  }

  private static Node read(Map<String, byte[]> files, String name)
      throws IOException, InputException {
    try {
      String text = SourceFile.decode(name, files.getOrDefault(name, new byte[0])).text();
      return Documents.read(text).stream().findFirst().orElseGet(Node::absent);
    } catch (SyntaxException e) {
      throw new InputException(name + ": " + e.getMessage());
    }
  }
}
