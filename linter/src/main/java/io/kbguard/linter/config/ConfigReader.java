package io.kbguard.linter.config;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FileFormat;
import io.kbguard.rules.format.FileValues;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads {@code .kbguard.yaml}. {@code docs/gate.md} describes it. */
final class ConfigReader {
  private final Path file;
  private final Path root;
  private final FileBoundary boundary;

  ConfigReader(Path file, Path root, FileBoundary boundary) {
    this.file = file;
    this.root = root;
    this.boundary = boundary;
  }

  Config read() throws IOException, FormatException {
    Node top = FileFormat.SETTINGS.read(boundary.text(file).text());
    Optional<Target> target = target(top);
    Map<String, Node> ruleNames = new LinkedHashMap<>();
    Map<String, Optional<Severity>> severities = new HashMap<>();
    for (Node rule : top.get("severities").fields()) {
      String id = FileValues.word(rule.key());
      if (ruleNames.put(id, rule) != null) {
        throw new FormatException(rule, "`" + id + "` appears twice");
      }
      severities.put(id, FileValues.severity(rule));
    }
    Set<String> enforced = new HashSet<>();
    for (Node rule : FileValues.items(top.get("enforced"))) {
      String id = FileValues.word(rule.text());
      enforced.add(id);
      if (!id.equals(Config.ALL)) {
        ruleNames.put(id, rule);
      }
    }
    List<Path> customRules = new ArrayList<>();
    for (Node path : FileValues.items(top.get("custom-rules"))) {
      customRules.add(beside(path));
    }
    List<Path> excluded = new ArrayList<>();
    for (Node path : FileValues.items(top.get("exclude"))) {
      excluded.add(inProject(path, path.text()));
    }
    Map<Path, Config.ChartSettings> charts = new HashMap<>();
    for (Node chart : top.get("charts").fields()) {
      if (charts.put(chartPath(chart), chart(chart, target)) != null) {
        throw new FormatException(chart, "the chart `" + chart.key() + "` appears twice");
      }
    }
    Node failOn = top.get("fail-on");
    Node baseline = top.get("baseline");
    return new Config(
        Optional.of(file),
        target,
        failOn.isPresent() ? FileValues.severity(failOn) : Config.NONE.failOn(),
        severities,
        ruleNames,
        baseline.isPresent() ? Optional.of(beside(baseline)) : Optional.empty(),
        customRules,
        excluded,
        top.get("enforced").isPresent() ? Optional.of(enforced) : Optional.empty(),
        charts);
  }

  private static Optional<Target> target(Node holder) throws FormatException {
    Node version = holder.get("kubeblocks");
    try {
      return version.isPresent() ? Optional.of(Target.parse(version.text())) : Optional.empty();
    } catch (IllegalArgumentException e) {
      throw new FormatException(version, String.valueOf(e.getMessage()));
    }
  }

  private Config.ChartSettings chart(Node chart, Optional<Target> common) throws FormatException {
    Node defaults = chart.get("default-values");
    List<ValueSet> sets = new ArrayList<>();
    if (!defaults.text().equalsIgnoreCase("false")) {
      sets.add(ValueSet.DEFAULT);
    }
    for (Node set : chart.get("values").fields()) {
      sets.add(valueSet(set));
    }
    if (sets.isEmpty()) {
      throw new FormatException(defaults, "without its default values, the chart needs `values`");
    }
    return new Config.ChartSettings(target(chart).or(() -> common), sets);
  }

  private ValueSet valueSet(Node set) throws FormatException {
    List<SourceFile> files = new ArrayList<>();
    for (Node path : FileValues.items(set.get("files"))) {
      try {
        files.add(boundary.text(beside(path)));
      } catch (IOException e) {
        throw new FormatException(path, String.valueOf(InputException.of(e).getMessage()));
      }
    }
    List<String> assignments = Node.texts(FileValues.items(set.get("set")));
    return new ValueSet(set.key(), new HelmValues(files, assignments));
  }

  private Path chartPath(Node chart) throws FormatException {
    Path path = inProject(chart, chart.key());
    if (!ChartLoader.isChartFolder(root.resolve(path))) {
      throw new FormatException(chart, "`" + chart.key() + "` is not a chart's folder");
    }
    return path;
  }

  /** A file that is kept outside the project still names charts from the project's root. */
  private Path inProject(Node at, String text) throws FormatException {
    Path path = resolve(file.startsWith(root) ? file.resolveSibling("") : root, at, text);
    if (!Files.exists(path)) {
      throw new FormatException(at, "`" + text + "` does not exist" + suggestion(path));
    }
    return path.equals(root) ? Path.of(".") : root.relativize(path);
  }

  private String suggestion(Path missing) {
    String[] siblings = missing.resolveSibling("").toFile().list();
    return NameHints.closest(
            String.valueOf(missing.getFileName()), siblings == null ? List.of() : List.of(siblings))
        .map(close -> "; did you mean `" + root.relativize(missing.resolveSibling(close)) + "`?")
        .orElse("");
  }

  private Path beside(Node path) throws FormatException {
    return resolve(file.resolveSibling(""), path, path.text());
  }

  private Path resolve(Path folder, Node at, String text) throws FormatException {
    try {
      Path path = folder.resolve(text).normalize();
      boundary.around(folder).require(path);
      return path;
    } catch (IOException | InvalidPathException e) {
      throw new FormatException(at, String.valueOf(e.getMessage()));
    }
  }
}
