package io.kbguard.linter.load;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.check.CheckResult;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.LintReport;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns paths into addons, and keeps account of what could not be loaded. */
public final class InputLoader {
  /** How the failure of an input begins that is sound, but none of kbguard's business. */
  public static final String NOTHING_TO_CHECK = "nothing to check: ";

  private static final String LIBRARY = "it is a library chart";

  private final List<String> arguments;
  private final InputPaths inputs;
  private final Project project;
  private final LintOptions options;
  private final ChartBudget budget;
  private final List<AddonSource> addons = new ArrayList<>();
  private final SetMultimap<AddonSource, String> argumentsOfChart = LinkedHashMultimap.create();
  private final List<LintReport.Failure> failures;
  private final List<LintReport.Skipped> skipped;
  // The arguments that need no content: they have failed, or lead to a chart that is left alone.
  private final Set<String> settled = new HashSet<>();
  private final Map<String, String> whyEmpty = new HashMap<>();
  private final Map<String, ObjectCount> found = new HashMap<>();

  public InputLoader(
      List<String> arguments,
      InputStream standardInput,
      Project project,
      LintOptions options,
      ChartBudget budget) {
    this.budget = budget;
    this.arguments = arguments;
    this.inputs = new InputPaths(arguments, standardInput, project);
    this.project = project;
    this.options = options;
    this.failures = new ArrayList<>(inputs.failures);
    this.skipped = new ArrayList<>(inputs.skipped);
    inputs.failures.forEach(failure -> settled.add(failure.path()));
    inputs.excluded.forEach(argument -> whyEmpty.put(argument, "the settings exclude it"));

    Map<Path, Optional<AddonSource>> charts = new HashMap<>();
    for (InputPaths.ChartPath each : inputs.charts) {
      charts
          .computeIfAbsent(FileBoundary.absolute(each.path()), path -> chart(each))
          .ifPresent(addon -> argumentsOfChart.put(addon, each.argument()));
    }
    addons.addAll(argumentsOfChart.keySet());
    Map<SourceFile, List<Node>> manifests = manifests();
    if (!manifests.isEmpty()) {
      addons.add(new AddonSource(manifests, project, options));
    }
  }

  public List<AddonSource> addons() {
    return addons;
  }

  /** Returns the inputs that could not even be read. */
  public List<LintReport.Failure> unreadable() {
    return List.copyOf(failures);
  }

  /**
   * Returns every input that could not be read, rendered or checked, and every argument that held
   * nothing to check. Call it once.
   */
  public List<LintReport.Failure> failures(Map<AddonSource, CheckResult> checked) {
    for (AddonSource addon : addons) {
      CheckResult result = checked.get(addon);
      Set<String> named = argumentsOfChart.get(addon);
      if (result != null) {
        failures.addAll(result.failures());
        named.forEach(argument -> found.merge(argument, result.count(), ObjectCount::and));
      }
      if (result == null || !result.failures().isEmpty()) {
        settled.addAll(named);
      }
    }
    boolean anyChecked =
        !checked.keySet().containsAll(addons)
            || found.values().stream().reduce(ObjectCount.NONE, ObjectCount::and).isRealCheck();
    arguments.stream().distinct().forEach(argument -> requireContent(argument, anyChecked));
    return failures;
  }

  /** Returns the charts and the files in which there was nothing to check. */
  public List<LintReport.Skipped> skipped(Map<AddonSource, CheckResult> checked) {
    Stream<LintReport.Skipped> empty =
        checked.entrySet().stream()
            .filter(each -> each.getKey().isChart() && each.getValue().count().objects() == 0)
            .map(each -> new LintReport.Skipped(each.getKey().path(), InputPaths.NO_OBJECT));
    return Stream.concat(skipped.stream(), empty)
        .filter(each -> failures.stream().noneMatch(failure -> failure.path().equals(each.path())))
        .distinct()
        .toList();
  }

  private void requireContent(String argument, boolean anyChecked) {
    ObjectCount content = found.getOrDefault(argument, ObjectCount.NONE);
    String why =
        content.legacy()
            ? "its definitions use v1alpha1, the API of KubeBlocks 0.9"
            : whyEmpty.get(argument);
    // A shell pattern such as addons/* names library charts, and files of other kinds, too.
    boolean excused = anyChecked && why != null;
    if (!content.isRealCheck() && !settled.contains(argument) && !excused) {
      failures.add(
          new LintReport.Failure(
              argument,
              NOTHING_TO_CHECK
                  + Objects.requireNonNullElse(
                      why,
                      "there is no ComponentDefinition, nor any other part of a KubeBlocks"
                          + " addon")));
    }
  }

  /** Returns nothing if the chart cannot be read, or if no rule applies to it. */
  private Optional<AddonSource> chart(InputPaths.ChartPath input) {
    Path argument = Path.of(input.argument());
    try {
      FileBoundary boundary = project.boundary().aroundInput(argument);
      Chart chart = ChartLoader.load(input.path(), boundary);
      if (!chart.isLibrary()) {
        return Optional.of(
            new AddonSource(chart, input.path(), boundary, budget, project, options));
      }
      skipped.add(new LintReport.Skipped(input.path().normalize().toString(), LIBRARY));
      if (input.path().equals(argument)) {
        whyEmpty.put(input.argument(), LIBRARY);
      }
    } catch (InputException e) {
      fail(input.path().normalize().toString(), input.argument(), e);
    }
    return Optional.empty();
  }

  private Map<SourceFile, List<Node>> manifests() {
    Map<SourceFile, List<Node>> files = new LinkedHashMap<>();
    Set<Path> seen = new HashSet<>();
    for (InputPaths.ManifestPath manifest : inputs.manifests) {
      try {
        List<Node> documents = Documents.read(manifest.file().text());
        List<Resource> resources = Resource.in(documents);
        found.merge(manifest.argument(), ObjectCount.of(resources), ObjectCount::and);
        noteKinds(manifest.argument(), resources);
        if (seen.add(Path.of(manifest.file().path()).toAbsolutePath())) {
          resources.stream()
              .filter(InputLoader::lacksKind)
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
          if (resources.stream()
              .noneMatch(each -> each.kind().isPresent() || each.hasWrongKindOrVersion())) {
            skipped.add(new LintReport.Skipped(manifest.file().path(), InputPaths.NO_OBJECT));
          }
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
    failures.add(new LintReport.Failure(path, cause));
    settled.add(argument);
  }
}
