package io.kbguard.linter.config;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.Names;
import io.kbguard.rules.Severity;
import io.kbguard.rules.form.Form;
import io.kbguard.rules.form.FormException;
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

  Config read() throws IOException, FormException {
    Node top =
        Form.read(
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
    for (Node rule : Form.fields(top.get("severities"))) {
      severities.put(rule.key(), Form.severity(rule, "off"));
      ruleNames.put(rule.key(), rule);
    }
    Set<String> enforced = new HashSet<>();
    for (Node rule : Form.items(top.get("enforced"))) {
      enforced.add(Form.text(rule));
      if (!rule.text().equals(Config.ALL)) {
        ruleNames.put(rule.text(), rule);
      }
    }
    List<Path> customRules = new ArrayList<>();
    for (Node path : Form.items(top.get("custom-rules"))) {
      customRules.add(beside(path));
    }
    List<Path> excluded = new ArrayList<>();
    for (Node path : Form.items(top.get("exclude"))) {
      excluded.add(inProject(path, Form.text(path)));
    }
    Map<Path, Config.ChartSettings> charts = new HashMap<>();
    for (Node chart : Form.fields(top.get("charts"))) {
      if (charts.put(chartPath(chart), chart(chart, target)) != null) {
        throw new FormException(chart, "the chart `" + chart.key() + "` appears twice");
      }
    }
    Node failOn = top.get("fail-on");
    Node baseline = top.get("baseline");
    return new Config(
        Optional.of(file),
        target,
        failOn.isPresent() ? Form.severity(failOn, "never") : Config.NONE.failOn(),
        severities,
        ruleNames,
        baseline.isPresent() ? Optional.of(beside(baseline)) : Optional.empty(),
        customRules,
        excluded,
        top.get("enforced").isPresent() ? Optional.of(enforced) : Optional.empty(),
        charts);
  }

  private static Optional<Target> target(Node holder) throws FormException {
    Node version = holder.get("kubeblocks");
    try {
      return version.isPresent() ? Optional.of(Target.parse(Form.text(version))) : Optional.empty();
    } catch (IllegalArgumentException e) {
      throw new FormException(version, String.valueOf(e.getMessage()));
    }
  }

  private Config.ChartSettings chart(Node chart, Optional<Target> common) throws FormException {
    Form.requireKeys(chart, "kubeblocks", "default-values", "values");
    Node defaults = chart.get("default-values");
    List<ValueSet> sets = new ArrayList<>();
    if (!defaults.isPresent() || Form.choice(defaults, List.of("true", "false")).equals("true")) {
      sets.add(ValueSet.DEFAULT);
    }
    for (Node set : Form.fields(chart.get("values"))) {
      sets.add(valueSet(set));
    }
    if (sets.isEmpty()) {
      throw new FormException(defaults, "without its default values, the chart needs `values`");
    }
    return new Config.ChartSettings(target(chart).or(() -> common), sets);
  }

  private ValueSet valueSet(Node set) throws FormException {
    Form.requireKeys(set, "files", "set");
    List<SourceFile> files = new ArrayList<>();
    for (Node path : Form.items(set.get("files"))) {
      try {
        files.add(boundary.text(beside(path)));
      } catch (IOException e) {
        throw new FormException(path, String.valueOf(InputException.of(e).getMessage()));
      }
    }
    List<String> assignments = new ArrayList<>();
    for (Node assignment : Form.items(set.get("set"))) {
      if (!assignment.text().contains("=")) {
        throw new FormException(assignment, "`set` takes KEY=VALUE, as Helm's --set does");
      }
      assignments.add(assignment.text());
    }
    return new ValueSet(set.key(), new HelmValues(files, assignments));
  }

  private Path chartPath(Node chart) throws FormException {
    Path path = inProject(chart, chart.key());
    if (!ChartLoader.isChartFolder(root.resolve(path))) {
      throw new FormException(chart, "`" + chart.key() + "` is not a chart's folder");
    }
    return path;
  }

  /** A file that is kept outside the project still names charts from the project's root. */
  private Path inProject(Node at, String text) throws FormException {
    Path path = resolve(file.startsWith(root) ? file.resolveSibling("") : root, at, text);
    if (!Files.exists(path)) {
      throw new FormException(at, "`" + text + "` does not exist" + suggestion(path));
    }
    return path.equals(root) ? Path.of(".") : root.relativize(path);
  }

  private String suggestion(Path missing) {
    String[] siblings = missing.resolveSibling("").toFile().list();
    return Names.closest(
            String.valueOf(missing.getFileName()), siblings == null ? List.of() : List.of(siblings))
        .map(close -> "; did you mean `" + root.relativize(missing.resolveSibling(close)) + "`?")
        .orElse("");
  }

  private Path beside(Node path) throws FormException {
    return resolve(file.resolveSibling(""), path, Form.text(path));
  }

  private Path resolve(Path folder, Node at, String text) throws FormException {
    try {
      Path path = folder.resolve(text).normalize();
      boundary.around(folder).require(path);
      return path;
    } catch (IOException | InvalidPathException e) {
      throw new FormException(at, String.valueOf(e.getMessage()));
    }
  }
}
