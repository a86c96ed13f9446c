package io.kbguard.linter;

import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.InputStream;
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

/** Turns inputs into parts, and keeps account of what could not be loaded. */
final class Loader {
  private final List<String> arguments;
  private final Inputs inputs;
  private final Project project;
  private final Setup setup;
  private final List<Part> parts = new ArrayList<>();
  private final Map<Part, Set<String>> argumentsOfChart = new LinkedHashMap<>();
  private final List<Report.Failure> failures;
  // The arguments that need no content: they have failed, or lead to a chart that is left alone.
  private final Set<String> settled = new HashSet<>();
  private final Map<String, String> whyEmpty = new HashMap<>();
  private final Map<String, List<Resource>> found = new HashMap<>();

  Loader(List<String> arguments, InputStream standardInput, Project project, Setup setup) {
    this.arguments = arguments;
    this.inputs = new Inputs(arguments, standardInput, project);
    this.project = project;
    this.setup = setup;
    this.failures = new ArrayList<>(inputs.failures);
    inputs.failures.forEach(failure -> settled.add(failure.path()));
    inputs.excluded.forEach(argument -> whyEmpty.put(argument, "the settings exclude it"));

    Map<Path, Optional<Part>> charts = new HashMap<>();
    for (Inputs.ChartPath each : inputs.charts) {
      charts
          .computeIfAbsent(Reach.absolute(each.path()), path -> chart(each))
          .ifPresent(
              part ->
                  argumentsOfChart
                      .computeIfAbsent(part, key -> new HashSet<>())
                      .add(each.argument()));
    }
    parts.addAll(argumentsOfChart.keySet());
    Map<SourceFile, List<Node>> manifests = manifests();
    if (!manifests.isEmpty()) {
      parts.add(new Part(manifests, project, setup));
    }
  }

  List<Part> parts() {
    return parts;
  }

  /** Returns the inputs that could not even be read. */
  List<Report.Failure> unreadable() {
    return List.copyOf(failures);
  }

  /** Returns all that stands in the way of checking some of the parts. Call it once. */
  List<Report.Failure> failures(List<Part> checked) {
    argumentsOfChart.forEach(
        (part, named) -> {
          if (checked.contains(part)) {
            failures.addAll(part.failures());
            named.forEach(argument -> account(argument, part.resources()));
          }
          if (!checked.contains(part) || !part.failures().isEmpty()) {
            settled.addAll(named);
          }
        });
    boolean anyChecked =
        !checked.containsAll(parts)
            || isRealCheck(found.values().stream().flatMap(List::stream).toList());
    arguments.stream().distinct().forEach(argument -> requireContent(argument, anyChecked));
    return failures;
  }

  private void requireContent(String argument, boolean anyChecked) {
    List<Resource> resources = found.getOrDefault(argument, List.of());
    String why =
        resources.stream().anyMatch(Resource::isLegacy)
            ? "its definitions use v1alpha1, the API of KubeBlocks 0.9"
            : whyEmpty.get(argument);
    // A shell pattern such as addons/* names library charts, and files of other kinds, too.
    boolean excused = anyChecked && why != null;
    if (!isRealCheck(resources) && !settled.contains(argument) && !excused) {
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

  private Optional<Part> chart(Inputs.ChartPath input) {
    try {
      Chart chart =
          ChartLoader.load(input.path(), project.reach().around(Path.of(input.argument())));
      boolean named = input.path().equals(Path.of(input.argument()));
      if (chart.isLibrary() || chart.onlyCreatesClusters()) {
        if (named) {
          whyEmpty.put(
              input.argument(),
              chart.isLibrary() ? "it is a library chart" : "the chart only creates Clusters");
        }
        return Optional.empty();
      }
      return Optional.of(new Part(chart, input.path(), project, setup));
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
    settled.add(argument);
  }
}
