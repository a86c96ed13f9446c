package io.kbguard.linter.chart;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the charts that a chart depends on, by a {@code file://} path or a link in charts/. */
public final class LocalDependencies {
  private static final int MAX_CHARTS = 1_000;

  private LocalDependencies() {}

  /**
   * Returns the real folders of a chart and of all that it depends on, its own first. A folder that
   * is no chart is left out, or {@code file:///} would open every file to a chart.
   */
  public static List<Path> foldersOf(Path chart) throws IOException {
    List<Path> folders = new ArrayList<>(List.of(chart.toRealPath()));
    for (int next = 0; next < folders.size() && next < MAX_CHARTS; next++) {
      for (Path candidate : namedBy(folders.get(next))) {
        if (isChart(candidate) && !folders.contains(candidate.toRealPath())) {
          folders.add(candidate.toRealPath());
        }
      }
    }
    return folders;
  }

  private static List<Path> namedBy(Path folder) throws IOException {
    List<Path> named = new ArrayList<>();
    Map<String, byte[]> files = metadataFiles(folder);
    try {
      for (Node each : ChartLoader.requirements(ChartLoader.read(files, "Chart.yaml"), files)) {
        String repository = each.get("repository").text();
        if (repository.startsWith(ChartLoader.LOCAL)) {
          named.add(folder.resolve(repository.substring(ChartLoader.LOCAL.length())));
        }
      }
    } catch (InputException e) {
      // Loading the chart meets the same fault, and reports it.
    }
    if (Files.isDirectory(folder.resolve("charts"), LinkOption.NOFOLLOW_LINKS)) {
      try (Stream<Path> entries = Files.list(folder.resolve("charts"))) {
        entries.forEach(named::add);
      }
    }
    return named;
  }

  /** A link in place of Chart.yaml, to a real chart's, does not make a folder a chart. */
  private static boolean isChart(Path folder) throws IOException {
    Path file = folder.resolve("Chart.yaml");
    return Files.isRegularFile(file) && file.toRealPath().startsWith(folder.toRealPath());
  }

  private static Map<String, byte[]> metadataFiles(Path folder) throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    for (String name : List.of("Chart.yaml", "requirements.yaml")) {
      if (Files.isRegularFile(folder.resolve(name))) {
        files.put(name, FileBoundary.within(folder).read(folder.resolve(name)));
      }
    }
    return files;
  }
}
