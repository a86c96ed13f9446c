package io.kbguard.linter.chart;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** Reads a chart from a folder or a package, and finds its {@code file://} dependencies. */
public final class ChartLoader {
  private static final int MAX_NESTING = 16;
  static final String LOCAL = "file://";

  private final FileBoundary boundary;
  private final ChartSizeLimit limit = new ChartSizeLimit();

  private ChartLoader(FileBoundary boundary) {
    this.boundary = boundary;
  }

  public static boolean isChartFolder(Path path) {
    return Files.isRegularFile(path.resolve("Chart.yaml"));
  }

  /** Refuses a link or a dependency that leads out of the boundary. */
  public static Chart load(Path path, FileBoundary boundary) throws InputException {
    try {
      return Files.isDirectory(path)
          ? new ChartLoader(boundary.ofChart(path)).folder(path, 0)
          : new ChartLoader(boundary).unpack(path.toString(), boundary.read(path), 0);
    } catch (IOException e) {
      throw InputException.of(e);
    } catch (InvalidPathException e) {
      throw new InputException(String.valueOf(e.getMessage()));
    }
  }

  private Chart folder(Path folder, int depth) throws IOException, InputException {
    Map<String, byte[]> files = ChartFolder.read(folder, boundary, limit);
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
        // Outside Git no folder but a chart's is within the boundary, so an absent one is just
        // absent.
        if (boundary.isShared() || isChartFolder(source)) {
          boundary.require(source);
          // Findings name the shortened path, and --fix edits it.
          boundary.require(source.normalize());
        }
        if (!isChartFolder(source)) {
          throw new InputException(
              "the dependency `" + wanted + "` is not at " + source.normalize());
        }
        Map<String, Chart> all = chart.dependencies();
        all.put(
            freeFolder("local-" + all.size(), files.keySet(), all.keySet()),
            folder(source, depth + 1));
      }
    }
    return chart;
  }

  private Chart unpack(String location, byte[] packed, int depth)
      throws IOException, InputException {
    ChartArchive archive = ChartArchive.unpack(location, packed, limit);
    return assemble(archive.top(), location + "/" + archive.top(), archive.files(), depth);
  }

  /**
   * Returns a folder for a dependency. Helm would take any other file in it for the dependency's
   * own, such as a schema that nobody has looked at.
   */
  private static String freeFolder(String wanted, Set<String> files, Set<String> dependencies) {
    String path = "charts/" + wanted;
    boolean taken =
        dependencies.contains(wanted)
            || files.stream().anyMatch(file -> file.regionMatches(true, 0, path, 0, path.length()));
    return taken ? wanted + "-" + UUID.randomUUID() : wanted;
  }

  /** Separates a chart's own files from the subcharts under {@code charts}. */
  private Chart assemble(String folder, String location, Map<String, byte[]> all, int depth)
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
      String[] parts =
          file.getKey().startsWith("charts/") ? file.getKey().split("/", 3) : new String[0];
      if (parts.length == 3 && all.containsKey("charts/" + parts[1] + "/Chart.yaml")) {
        nested.computeIfAbsent(parts[1], name -> new TreeMap<>()).put(parts[2], file.getValue());
      } else if (parts.length == 2 && parts[1].endsWith(".tgz")) {
        dependencies.put(
            freeFolder(parts[1] + ".d", all.keySet(), dependencies.keySet()),
            unpack(below + file.getKey(), file.getValue(), depth + 1));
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
    return new Chart(folder, location, metadata, requirements(metadata, own), own, dependencies);
  }

  /** Charts of apiVersion v1 list their dependencies in a file of their own. */
  static List<Node> requirements(Node metadata, Map<String, byte[]> files)
      throws IOException, InputException {
    return metadata
        .get("dependencies")
        .or(read(files, "requirements.yaml").get("dependencies"))
        .items();
  }

  static Node read(Map<String, byte[]> files, String name) throws IOException, InputException {
    byte[] content = files.get(name);
    if (content == null) {
      return Node.absent();
    }
    try {
      String text = SourceFile.decode(name, content).text();
      return Documents.read(text).stream().findFirst().orElseGet(Node::absent);
    } catch (SyntaxException e) {
      throw new InputException(name + ": " + e.getMessage());
    }
  }
}
