package io.kbguard.linter.load;

import com.google.common.base.Suppliers;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * What is checked or skipped as a whole: one chart with all its sets of values, or all the plain
 * manifests of a run.
 */
public final class AddonSource {
  /** What stays known of a chart, whether or not its files stay in memory. */
  private record ChartOutline(
      String folder, String version, List<String> locations, Path path, FileBoundary boundary) {}

  private final Optional<ChartOutline> outline;
  private final Optional<Chart> chart;
  private final Map<SourceFile, List<Node>> manifests;
  private final String path;
  private final String place;
  private final String id;
  private final Optional<Target> target;
  private final List<ValueSet> valueSets;
  private final Supplier<String> digest;

  AddonSource(
      Chart chart,
      Path path,
      FileBoundary boundary,
      ChartBudget budget,
      Project project,
      LintOptions options) {
    String version = chart.metadata().get("version").text();
    outline =
        Optional.of(
            new ChartOutline(chart.folder(), version, chart.locations().toList(), path, boundary));
    this.chart = Optional.of(chart).filter(budget::admits);
    this.path = chart.location().isEmpty() ? "." : chart.location();
    manifests = Map.of();
    place = project.relative(path.toString());
    id = Files.isDirectory(path) ? place : FindingIdentity.withoutVersion(place, version);
    Config.ChartSettings settings = project.config().of(Path.of(place));
    target = options.target().or(settings::target);
    valueSets = settings.valueSets().stream().map(set -> set.and(options.values())).toList();
    digest =
        this.chart.isPresent()
            ? Suppliers.memoize(() -> digestOf(chart))
            : Suppliers.ofInstance(digestOf(chart));
  }

  AddonSource(Map<SourceFile, List<Node>> manifests, Project project, LintOptions options) {
    this.manifests = manifests;
    SortedMap<String, SourceFile> byPlace = new TreeMap<>();
    manifests.keySet().forEach(file -> byPlace.put(project.relative(file.path()), file));
    outline = Optional.empty();
    chart = Optional.empty();
    path = byPlace.values().iterator().next().path();
    place = "";
    id = "";
    target = options.target().or(project.config()::target);
    valueSets = List.of();

    digest =
        Suppliers.memoize(
            () -> {
              Digest inputs = new Digest().add(target.toString());
              byPlace.forEach((where, file) -> inputs.add(where, file.text()));
              return inputs.finish();
            });
  }

  private String digestOf(Chart files) {
    Digest inputs = new Digest().add(target.toString());
    files.addTo(inputs);
    valueSets.forEach(set -> set.content().forEach(inputs::add));
    return inputs.finish();
  }

  /** Returns the chart, which is read again unless it {@link #staysInMemory}. */
  public Chart chart() throws InputException {
    if (chart.isPresent()) {
      return chart.get();
    }
    Chart again = ChartLoader.load(outline.orElseThrow().path(), outline.orElseThrow().boundary());
    if (!digestOf(again).equals(digest())) {
      throw new InputException("it changed while it was being checked");
    }
    return again;
  }

  /** Whether it is within the run's {@link ChartBudget}. Manifests always are. */
  public boolean staysInMemory() {
    return chart.isPresent() || !isChart();
  }

  public boolean isChart() {
    return outline.isPresent();
  }

  /** Returns the documents of each manifest. A chart has none. */
  public Map<SourceFile, List<Node>> manifests() {
    return manifests;
  }

  /** Returns the chart's folder name, or the empty string for manifests. */
  public String name() {
    return outline.map(ChartOutline::folder).orElse("");
  }

  /** Returns the chart's version, or the empty string for manifests. */
  public String version() {
    return outline.map(ChartOutline::version).orElse("");
  }

  /** Returns where the user knows it to be. */
  public String path() {
    return path;
  }

  /** Returns the chart's path from the project's root, or the empty string for manifests. */
  public String place() {
    return place;
  }

  /** Returns the {@link #place} without the version in a package's name. */
  public String id() {
    return id;
  }

  /** Returns the KubeBlocks that a flag or the settings choose for it. */
  public Optional<Target> target() {
    return target;
  }

  public List<ValueSet> valueSets() {
    return valueSets;
  }

  /** Returns the paths under which the chart and its dependencies, or the manifests, are shown. */
  public List<String> locations() {
    return outline
        .map(ChartOutline::locations)
        .orElseGet(() -> manifests.keySet().stream().map(SourceFile::path).toList());
  }

  /** Returns a hash of its files, dependencies, values and target, wherever they lie. */
  public String digest() {
    return digest.get();
  }

  public boolean hasSameInputs(AddonSource other) {
    return digest().equals(other.digest());
  }
}
