package io.kbguard.linter;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.source.SourceFile;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Turns inputs into parts, and keeps account of what could not be loaded. */
final class Loader {
  /** So much of the charts stays in memory from their first reading. The rest is read again. */
  static final long BYTES_AHEAD = 32 << 20;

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
  private final Map<String, Content> found = new HashMap<>();
  private final AtomicLong room;

  Loader(
      List<String> arguments, InputStream standardInput, Project project, Setup setup, long room) {
    this.room = new AtomicLong(room);
    this.arguments = arguments;
    this.inputs = new Inputs(arguments, standardInput, project);
    this.project = project;
    this.setup = setup;
    this.failures = new ArrayList<>(inputs.failures);
    inputs.failures.forEach(failure -> settled.add(failure.path()));
    inputs.excluded.forEach(argument -> whyEmpty.put(argument, "the settings exclude it"));

    Map<Path, Inputs.ChartPath> distinct = new LinkedHashMap<>();
    inputs.charts.forEach(each -> distinct.putIfAbsent(Reach.absolute(each.path()), each));
    Map<Inputs.ChartPath, Supplier<Optional<Part>>> read = new ConcurrentHashMap<>();
    Workers.forEach(List.copyOf(distinct.values()), each -> read.put(each, chart(each)));
    Map<Path, Optional<Part>> charts = new HashMap<>();
    for (Inputs.ChartPath each : inputs.charts) {
      charts
          .computeIfAbsent(
              Reach.absolute(each.path()), path -> requireNonNull(read.get(each)).get())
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
  List<Report.Failure> failures(Map<Part, Result> checked) {
    for (Part part : parts) {
      Result result = checked.get(part);
      Set<String> named = argumentsOfChart.getOrDefault(part, Set.of());
      if (result != null) {
        failures.addAll(result.failures());
        named.forEach(argument -> found.merge(argument, result.content(), Content::and));
      }
      if (result == null || !result.failures().isEmpty()) {
        settled.addAll(named);
      }
    }
    boolean anyChecked =
        !checked.keySet().containsAll(parts)
            || found.values().stream().reduce(Content.NONE, Content::and).isRealCheck();
    arguments.stream().distinct().forEach(argument -> requireContent(argument, anyChecked));
    return failures;
  }

  private void requireContent(String argument, boolean anyChecked) {
    Content content = found.getOrDefault(argument, Content.NONE);
    String why =
        content.legacy()
            ? "its definitions use v1alpha1, the API of KubeBlocks 0.9"
            : whyEmpty.get(argument);
    // A shell pattern such as addons/* names library charts, and files of other kinds, too.
    boolean excused = anyChecked && why != null;
    if (!content.isRealCheck() && !settled.contains(argument) && !excused) {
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

  /** Reads a chart, on any thread. What it returns does the accounts, and is called in order. */
  private Supplier<Optional<Part>> chart(Inputs.ChartPath input) {
    try {
      Part.Source source =
          () ->
              ChartLoader.load(
                  input.path(), project.reach().aroundInput(Path.of(input.argument())));
      Chart chart = source.read();
      if (chart.isLibrary() || chart.onlyCreatesClusters()) {
        String why =
            chart.isLibrary() ? "it is a library chart" : "the chart only creates Clusters";
        return () -> {
          if (input.path().equals(Path.of(input.argument()))) {
            whyEmpty.put(input.argument(), why);
          }
          return Optional.empty();
        };
      }
      boolean stays = room.addAndGet(-Part.sizeOf(chart)) >= 0;
      Part part = new Part(chart, stays ? () -> chart : source, input.path(), project, setup);
      return () -> Optional.of(part);
    } catch (InputException e) {
      return () -> {
        fail(input.path().normalize().toString(), input.argument(), e);
        return Optional.empty();
      };
    }
  }

  private Map<SourceFile, List<Node>> manifests() {
    Map<SourceFile, List<Node>> files = new LinkedHashMap<>();
    Set<Path> seen = new HashSet<>();
    for (Inputs.Manifest manifest : inputs.manifests) {
      try {
        List<Node> documents = Documents.read(manifest.file().text());
        List<Resource> resources = Resource.in(documents);
        found.merge(manifest.argument(), Content.of(resources), Content::and);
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
