package io.kbguard.linter;

import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.Helm;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is checked or left alone as a whole: a chart in all its sets of values, or all the
 * manifests. A chart is rendered when its units are first asked for.
 */
final class Part {
  private final Optional<Chart> chart;
  private final String place;
  private final String id;
  private final Optional<Target> target;
  private final List<ValueSet> valueSets;
  private final Map<String, SourceFile> manifests = new TreeMap<>();
  private final List<Report.Failure> failures = new ArrayList<>();
  private final Helm helm;
  private @Nullable List<Unit> units;

  Part(Chart chart, Path path, Project project, Setup setup) {
    String relative = project.relative(path.toString());
    Config.ChartSettings settings = project.config().of(Path.of(relative));
    this.chart = Optional.of(chart);
    place = relative;
    id = Files.isDirectory(path) ? relative : Identity.withoutVersion(relative, versionOf(chart));
    target = setup.target().or(settings::target);
    valueSets = settings.valueSets().stream().map(set -> set.and(setup.values())).toList();
    helm = setup.helm();
  }

  Part(Map<SourceFile, List<Node>> files, Project project, Setup setup) {
    chart = Optional.empty();
    place = "";
    id = "";
    target = setup.target().or(project.config()::target);
    valueSets = List.of();
    helm = setup.helm();
    files.keySet().forEach(file -> manifests.put(project.relative(file.path()), file));
    units = Unit.ofManifests(files);
  }

  /** Returns the chart's path from the project's root, or the empty string for manifests. */
  String place() {
    return place;
  }

  /** Returns the same, without the version in a package's name. */
  String id() {
    return id;
  }

  boolean isChart() {
    return chart.isPresent();
  }

  /** Returns the chart's folder name, or the empty string for manifests. */
  String name() {
    return chart.map(Chart::folder).orElse("");
  }

  /** Returns where the user knows it to be. */
  String path() {
    return chart
        .map(each -> each.location().isEmpty() ? "." : each.location())
        .orElseGet(() -> manifests.values().stream().map(SourceFile::path).findFirst().orElse("."));
  }

  String version() {
    return chart.map(Part::versionOf).orElse("");
  }

  private static String versionOf(Chart chart) {
    return chart.metadata().get("version").text();
  }

  /** Returns the text files that are its own, and no dependency's. */
  List<SourceFile> ownFiles() {
    return chart
        .map(each -> List.copyOf(each.ownSources().values()))
        .orElseGet(() -> List.copyOf(manifests.values()));
  }

  Target targetOf(Unit unit) {
    return target
        .map(given -> new Target(given.line(), given.exact(), unit.target().floor(), false))
        .orElse(unit.target());
  }

  /** Returns a hash of all that its findings depend on, apart from other parts and the rules. */
  String digest() {
    Digest digest = new Digest();
    chart.ifPresent(digest::add);
    textInputs().forEach(digest::add);
    return digest.finish();
  }

  /** Whether the two have the same digest, which this is quicker to tell. */
  boolean hasSameInputs(Part other) {
    return textInputs().equals(other.textInputs())
        && chart.map(own -> other.chart.filter(own::hasSameFiles).isPresent()).orElse(true);
  }

  private List<String> textInputs() {
    List<String> texts = new ArrayList<>(List.of(target.map(Target::toString).orElse("")));
    valueSets.forEach(set -> texts.addAll(set.content()));
    manifests.forEach((path, file) -> texts.addAll(List.of(path, file.text())));
    return texts;
  }

  List<Unit> units() {
    if (units == null) {
      units = valueSets.stream().flatMap(set -> render(set).stream()).toList();
    }
    return units;
  }

  /** Returns the sets of values that do not render. */
  List<Report.Failure> failures() {
    units();
    return failures;
  }

  List<Resource> resources() {
    return units().stream().flatMap(unit -> unit.resources().stream()).toList();
  }

  List<String> definitionNames() {
    return units().stream().flatMap(Unit::definitionNames).distinct().toList();
  }

  private Optional<Unit> render(ValueSet set) {
    Chart source = chart.orElseThrow();
    try {
      return Optional.of(Unit.ofChart(source, set, helm.render(source, set.values())));
    } catch (InputException e) {
      String with = set.name().isEmpty() ? "" : "with the values `" + set.name() + "`, ";
      failures.add(
          new Report.Failure(
              path().replaceFirst("(\\.tgz|\\.tar\\.gz)/[^/]*$", "$1"), with + e.getMessage()));
      return Optional.empty();
    }
  }
}
