package io.kbguard.linter.config;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.format.StrictYaml;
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
    Node top =
        StrictYaml.read(
            boundary.text(file).text(),
            "kubeblocks",
            "fail-on",
            "severities",
            "baseline",
            "custom-rules",
            "exclude",
            "enforced",
            "charts");
    Optional<Target> target = target(top);
    Map<String, Node> ruleNames = new LinkedHashMap<>();
    Map<String, Optional<Severity>> severities = new HashMap<>();
    for (Node rule : StrictYaml.fields(top.get("severities"))) {
      severities.put(rule.key(), StrictYaml.severity(rule, "off"));
      ruleNames.put(rule.key(), rule);
    }
    Set<String> enforced = new HashSet<>();
    for (Node rule : StrictYaml.items(top.get("enforced"))) {
      enforced.add(StrictYaml.text(rule));
      if (!rule.text().equals(Config.ALL)) {
        ruleNames.put(rule.text(), rule);
      }
    }
    List<Path> customRules = new ArrayList<>();
    for (Node path : StrictYaml.items(top.get("custom-rules"))) {
      customRules.add(beside(path));
    }
    List<Path> excluded = new ArrayList<>();
    for (Node path : StrictYaml.items(top.get("exclude"))) {
      excluded.add(inProject(path, StrictYaml.text(path)));
    }
    Map<Path, Config.ChartSettings> charts = new HashMap<>();
    for (Node chart : StrictYaml.fields(top.get("charts"))) {
      if (charts.put(chartPath(chart), chart(chart, target)) != null) {
        throw new FormatException(chart, "the chart `" + chart.key() + "` appears twice");
      }
    }
    Node failOn = top.get("fail-on");
    Node baseline = top.get("baseline");
    return new Config(
        Optional.of(file),
        target,
        failOn.isPresent() ? StrictYaml.severity(failOn, "never") : Config.NONE.failOn(),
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
      return version.isPresent()
          ? Optional.of(Target.parse(StrictYaml.text(version)))
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      throw new FormatException(version, String.valueOf(e.getMessage()));
    }
  }

  private Config.ChartSettings chart(Node chart, Optional<Target> common) throws FormatException {
    StrictYaml.requireKeys(chart, "kubeblocks", "default-values", "values");
    Node defaults = chart.get("default-values");
    List<ValueSet> sets = new ArrayList<>();
    if (!defaults.isPresent()
        || StrictYaml.choice(defaults, List.of("true", "false")).equals("true")) {
      sets.add(ValueSet.DEFAULT);
    }
    for (Node set : StrictYaml.fields(chart.get("values"))) {
      sets.add(valueSet(set));
    }
    if (sets.isEmpty()) {
      throw new FormatException(defaults, "without its default values, the chart needs `values`");
    }
    return new Config.ChartSettings(target(chart).or(() -> common), sets);
  }

  private ValueSet valueSet(Node set) throws FormatException {
    StrictYaml.requireKeys(set, "files", "set");
    List<SourceFile> files = new ArrayList<>();
    for (Node path : StrictYaml.items(set.get("files"))) {
      try {
        files.add(boundary.text(beside(path)));
      } catch (IOException e) {
        throw new FormatException(path, String.valueOf(InputException.of(e).getMessage()));
      }
    }
    List<String> assignments = new ArrayList<>();
    for (Node assignment : StrictYaml.items(set.get("set"))) {
      if (!assignment.text().contains("=")) {
        throw new FormatException(assignment, "`set` takes KEY=VALUE, as Helm's --set does");
      }
      assignments.add(assignment.text());
    }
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
    return resolve(file.resolveSibling(""), path, StrictYaml.text(path));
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
