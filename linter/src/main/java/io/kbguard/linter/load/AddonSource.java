package io.kbguard.linter.load;

import com.google.common.base.Suppliers;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.files.Digest;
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
  private final Optional<Chart> chart;
  private final Map<SourceFile, List<Node>> manifests;
  private final String path;
  private final String place;
  private final String id;
  private final Optional<Target> target;
  private final List<ValueSet> valueSets;
  private final Supplier<String> digest;

  AddonSource(Chart chart, Path path, Project project, LintOptions options) {
    this.chart = Optional.of(chart);
    this.path = chart.location().isEmpty() ? "." : chart.location();
    manifests = Map.of();
    place = project.relative(path.toString());
    id = Files.isDirectory(path) ? place : FindingIdentity.withoutVersion(place, version());
    Config.ChartSettings settings = project.config().of(Path.of(place));
    target = options.target().or(settings::target);
    valueSets = settings.valueSets().stream().map(set -> set.and(options.values())).toList();

    digest =
        Suppliers.memoize(
            () -> {
              Digest inputs = new Digest().add(target.toString());
              chart.addTo(inputs);
              valueSets.forEach(set -> set.content().forEach(inputs::add));
              return inputs.finish();
            });
  }

  AddonSource(Map<SourceFile, List<Node>> manifests, Project project, LintOptions options) {
    this.manifests = manifests;
    SortedMap<String, SourceFile> byPlace = new TreeMap<>();
    manifests.keySet().forEach(file -> byPlace.put(project.relative(file.path()), file));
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

  public Optional<Chart> chart() {
    return chart;
  }

  public boolean isChart() {
    return chart.isPresent();
  }

  /** Returns the documents of each manifest. A chart has none. */
  public Map<SourceFile, List<Node>> manifests() {
    return manifests;
  }

  /** Returns the chart's folder name, or the empty string for manifests. */
  public String name() {
    return chart.map(Chart::folder).orElse("");
  }

  /** Returns the chart's version, or the empty string for manifests. */
  public String version() {
    return chart.map(each -> each.metadata().get("version").text()).orElse("");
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

  /** Returns the text files that are its own, and no dependency's. */
  public List<SourceFile> ownFiles() {
    return List.copyOf(chart.map(each -> each.ownSources().values()).orElse(manifests.keySet()));
  }

  /** Returns a hash of its files, dependencies, values and target, wherever they lie. */
  public String digest() {
    return digest.get();
  }

  public boolean hasSameInputs(AddonSource other) {
    return digest().equals(other.digest());
  }
}
