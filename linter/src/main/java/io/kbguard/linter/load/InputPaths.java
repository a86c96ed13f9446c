package io.kbguard.linter.load;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.ResourceKind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The charts and the manifest files that some paths stand for. */
public final class InputPaths {
  /** The path that standard input is shown under. */
  public static final String STDIN = "<stdin>";

  static final String NO_OBJECT = "it has no KubeBlocks object that kbguard reads";

  private static final Pattern MANIFEST_NAME = Pattern.compile("(?i).*\\.(ya?ml|json)");
  private static final Pattern ADDON_KIND =
      Pattern.compile(
          Arrays.stream(ResourceKind.values())
              .filter(kind -> !kind.isWrittenByUsers())
              .map(ResourceKind::toString)
              .collect(Collectors.joining("|", "(?<![.\\w])kind[\"']?\\s*:\\s*[\"']?(", ")\\b")));

  // Other projects have kinds named Cluster and Backup too.
  private static final Pattern KUBEBLOCKS_OBJECT =
      Pattern.compile("apiVersion[\"']?\\s*:\\s*[\"']?[a-z]++\\.kubeblocks\\.io/");

  /** A chart, with the argument that led to it. */
  record ChartPath(Path path, String argument) {}

  /** A manifest, with the argument that led to it. */
  record ManifestPath(SourceFile file, String argument) {}

  final List<ChartPath> charts = new ArrayList<>();
  final List<ManifestPath> manifests = new ArrayList<>();
  final List<LintReport.Failure> failures = new ArrayList<>();
  final List<LintReport.Skipped> skipped = new ArrayList<>();
  final Set<String> excluded = new HashSet<>();
  private final Set<Path> seen = new HashSet<>();
  private final Project project;

  InputPaths(List<String> arguments, InputStream standardInput, Project project) {
    this.project = project;
    for (String argument : arguments.stream().distinct().toList()) {
      try {
        if (argument.isEmpty()) {
          failures.add(new LintReport.Failure(argument, "the path is empty"));
        } else if (argument.equals("-")) {
          manifests.add(
              new ManifestPath(
                  SourceFile.decode(STDIN, FileBoundary.read(standardInput, STDIN)), argument));
        } else {
          add(Path.of(argument), argument, true);
        }
      } catch (IOException e) {
        failures.add(new LintReport.Failure(argument, InputException.of(e)));
      }
    }
  }

  private void add(Path path, String argument, boolean named) throws IOException {
    FileBoundary boundary = project.boundary().aroundInput(Path.of(argument));
    if (project.excludes(path)) {
      excluded.add(argument);
      skipped.add(new LintReport.Skipped(path.normalize().toString(), "the settings exclude it"));
    } else if (ChartLoader.isChartFolder(path) || isPackage(path, named)) {
      requireOrdinary(path, named);
      charts.add(new ChartPath(path, argument));
    } else if (Files.isDirectory(path)) {
      boundary.require(path);
      addFolder(path, argument);
    } else if (named && path.endsWith("Chart.yaml") && Files.exists(path)) {
      charts.add(
          new ChartPath(Objects.requireNonNullElse(path.getParent(), Path.of(".")), argument));
    } else if (named || MANIFEST_NAME.matcher(path.toString()).matches()) {
      requireOrdinary(path, named);
      SourceFile file = SourceFile.decode(path.normalize().toString(), boundary.read(path));
      if (named || isManifest(path, file.text())) {
        manifests.add(new ManifestPath(file, argument));
      } else {
        skipped.add(new LintReport.Skipped(file.path(), NO_OBJECT));
      }
    }
  }

  /**
   * A folder holds all sorts of YAML. Only what names an addon's kind, or KubeBlocks' API, is taken
   * for a manifest.
   */
  public static boolean isManifest(Path file, String text) {
    return MANIFEST_NAME.matcher(file.toString()).matches()
        && (ADDON_KIND.matcher(text).find() || KUBEBLOCKS_OBJECT.matcher(text).find());
  }

  /** Only the user may name a pipe. */
  private static void requireOrdinary(Path path, boolean named) throws IOException {
    if (!named) {
      FileBoundary.requireOrdinary(path);
    }
  }

  /** Helm writes {@code .tgz}. Another archive is taken for a chart only if the user names it. */
  private static boolean isPackage(Path path, boolean named) {
    String name = path.toString();
    return !Files.isDirectory(path)
        && (name.endsWith(".tgz") || (named && name.endsWith(".tar.gz")));
  }

  private void addFolder(Path folder, String argument) throws IOException {
    if (!seen.add(folder.toRealPath()) && !folder.toString().equals(argument)) {
      return;
    }
    List<Path> entries;
    try (Stream<Path> list = Files.list(folder)) {
      entries =
          list.filter(entry -> !String.valueOf(entry.getFileName()).startsWith("."))
              .sorted()
              .toList();
    }
    for (Path entry : entries) {
      try {
        add(entry, argument, false);
      } catch (IOException e) {
        failures.add(new LintReport.Failure(entry.normalize().toString(), InputException.of(e)));
      }
    }
  }
}
