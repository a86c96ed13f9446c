package io.kbguard.linter;

import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.chart.Helm;
import io.kbguard.linter.chart.Values;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns inputs into addons, and keeps account of what could not be loaded. */
final class Loader {
  private final Inputs inputs;
  private final Helm helm;
  private final Values values;
  private final List<Report.Failure> failures;
  private final Set<String> failed = new HashSet<>();
  private final Map<String, String> whyEmpty = new HashMap<>();
  private final Map<String, List<Resource>> found = new HashMap<>();

  Loader(Inputs inputs, Helm helm, Values values) {
    this.inputs = inputs;
    this.helm = helm;
    this.values = values;
    this.failures = new ArrayList<>(inputs.failures);
    inputs.failures.forEach(failure -> failed.add(failure.path()));
  }

  List<Report.Failure> failures() {
    return failures;
  }

  List<Unit> load(List<String> arguments, Linter.Progress progress) {
    List<Unit> units = new ArrayList<>();
    Map<Path, Optional<Unit>> charts = new HashMap<>();
    for (Inputs.ChartPath each : inputs.charts) {
      progress.at(charts.size(), inputs.charts.size(), "rendering " + each.path().getFileName());
      Path key = each.path().toAbsolutePath().normalize();
      if (!charts.containsKey(key)) {
        charts.put(key, chart(each));
        charts.get(key).ifPresent(units::add);
      }
      charts.get(key).ifPresent(unit -> account(each.argument(), unit.resources()));
    }
    units.addAll(Unit.ofManifests(manifests()));

    boolean anyChecked = isRealCheck(found.values().stream().flatMap(List::stream).toList());
    arguments.stream().distinct().forEach(argument -> requireContent(argument, anyChecked));
    return units;
  }

  private void requireContent(String argument, boolean anyChecked) {
    List<Resource> resources = found.getOrDefault(argument, List.of());
    String why =
        resources.stream().anyMatch(Resource::isLegacy)
            ? "its definitions use v1alpha1, the API of KubeBlocks 0.9"
            : whyEmpty.get(argument);
    // A shell pattern such as addons/* names library charts, and files of other kinds, too.
    boolean excused = anyChecked && why != null;
    if (!isRealCheck(resources) && !failed.contains(argument) && !excused) {
      failures.add(
          new Report.Failure(
              argument,
              "nothing to check: "
                  + Objects.requireNonNullElse(
                      why,
                      "there is no ComponentDefinition, nor any other part of a KubeBlocks"
                          + " addon")));
    }
  }

  /** The backup kinds of a 0.9 addon are still current, but checking them alone is no pass. */
  private static boolean isRealCheck(List<Resource> resources) {
    boolean legacy = resources.stream().anyMatch(Resource::isLegacy);
    return resources.stream()
        .anyMatch(each -> legacy ? each.is(Kind.COMPONENT_DEFINITION) : each.isCheckable());
  }

  private Optional<Unit> chart(Inputs.ChartPath input) {
    try {
      Chart chart = ChartLoader.load(input.path());
      boolean named = input.path().equals(Path.of(input.argument()));
      if (chart.isLibrary() || chart.onlyCreatesClusters()) {
        if (named) {
          whyEmpty.put(
              input.argument(),
              chart.isLibrary() ? "it is a library chart" : "the chart only creates Clusters");
        }
        return Optional.empty();
      }
      return Optional.of(Unit.ofChart(chart, values, helm.render(chart, values)));
    } catch (InputException e) {
      fail(input.path().normalize().toString(), input.argument(), e);
      return Optional.empty();
    }
  }

  private Map<SourceFile, List<Node>> manifests() {
    Map<SourceFile, List<Node>> files = new LinkedHashMap<>();
    Set<Path> seen = new HashSet<>();
    for (Inputs.Manifest manifest : inputs.manifests) {
      try {
        List<Node> documents = Documents.read(manifest.file().text());
        List<Resource> resources = Resource.in(documents);
        account(manifest.argument(), resources);
        noteKinds(manifest.argument(), resources);
        if (seen.add(Path.of(manifest.file().path()).toAbsolutePath())) {
          resources.stream()
              .filter(Loader::lacksKind)
              .findFirst()
              .ifPresent(
                  each ->
                      fail(
                          manifest.file().path(),
                          manifest.argument(),
                          new InputException(
                              "line "
                                  + each.node().span().line()
                                  + ": this object has no `kind`")));
          files.put(manifest.file(), documents);
        }
      } catch (SyntaxException e) {
        fail(manifest.file().path(), manifest.argument(), explained(e, manifest.file()));
      }
    }
    return files;
  }

  private static Exception explained(SyntaxException cause, SourceFile file) {
    Path folder = Path.of(file.path()).toAbsolutePath().getParent();
    while (folder != null && !ChartLoader.isChartFolder(folder)) {
      folder = folder.getParent();
    }
    return folder != null && file.text().contains("{{")
        ? new InputException("it is a Helm template; name its chart, " + folder.normalize())
        : cause;
  }

  private static boolean lacksKind(Resource resource) {
    return resource.kindName().isEmpty()
        && (!resource.apiVersion().isEmpty() || resource.spec().isMap());
  }

  private void account(String argument, List<Resource> resources) {
    found.computeIfAbsent(argument, key -> new ArrayList<>()).addAll(resources);
  }

  private void noteKinds(String argument, List<Resource> resources) {
    String kinds =
        resources.stream()
            .map(Resource::kindName)
            .filter(kind -> !kind.isEmpty())
            .distinct()
            .collect(Collectors.joining(", "));
    if (!kinds.isEmpty()) {
      whyEmpty.putIfAbsent(argument, "there is no KubeBlocks definition, only " + kinds);
    }
  }

  private void fail(String path, String argument, Exception cause) {
    failures.add(new Report.Failure(path, cause));
    failed.add(argument);
  }
}
