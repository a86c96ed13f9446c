package io.kbguard.linter;

import io.kbguard.linter.cache.ResultCache;
import io.kbguard.linter.cache.SessionCache;
import io.kbguard.linter.check.AddonChecker;
import io.kbguard.linter.check.CheckResult;
import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.check.NeighbourLookup;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.config.RuleFiles;
import io.kbguard.linter.filter.Baseline;
import io.kbguard.linter.filter.FindingFilter;
import io.kbguard.linter.git.BaseCommit;
import io.kbguard.linter.git.ChangeSet;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.load.ChartBudget;
import io.kbguard.linter.load.GivenAddons;
import io.kbguard.linter.load.InputLoader;
import io.kbguard.linter.render.DefinitionIndex;
import io.kbguard.linter.render.Renderer;
import io.kbguard.linter.render.Renderings;
import io.kbguard.linter.report.LintReport;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Checks charts and manifests. A run has six steps, and each has a package:
 *
 * <ol>
 *   <li>{@code load} reads the paths into addons;
 *   <li>{@code render} makes objects of each addon, through Helm if it is a chart;
 *   <li>{@code check} runs the rules on them;
 *   <li>{@code source} locates each finding in the user's files;
 *   <li>{@code filter} drops what is accepted, old or switched off;
 *   <li>{@code report} prints the rest.
 * </ol>
 */
public final class Linter {
  private final LintOptions options;
  private final Project project;
  private final LintRequest request;
  private final ProgressListener progress;
  private final Optional<SessionCache> session;

  public Linter(
      LintOptions options, Project project, LintRequest request, ProgressListener progress)
      throws InputException {
    this(options, project, request, progress, Optional.empty());
  }

  /** In a {@code session}, the request must name no base commit. */
  public Linter(
      LintOptions options,
      Project project,
      LintRequest request,
      ProgressListener progress,
      Optional<SessionCache> session)
      throws InputException {
    this.session = session;
    project.config().requireRules(RuleFiles.idsWith(options.customRules()));
    this.options = options;
    this.project = project;
    this.request = request;
    this.progress = progress;
  }

  public LintReport lint(InputStream standardInput) throws InputException {
    return analyse(standardInput).report();
  }

  public Analysis analyse(InputStream standardInput) throws InputException {
    FindingFilter filter = new FindingFilter(request, project, baseline());
    CheckedInputs checked = check(project, standardInput, baseCommit());
    return new Analysis(project, options, checked, filter.report(checked, List.of()));
  }

  /**
   * Loads, renders, checks and locates. An addon may refer to the definitions of another, so the
   * names of all must be known before any is checked.
   *
   * @param files the project, or a view of it with edits that are not written yet
   */
  CheckedInputs check(Project files, InputStream standardInput, Optional<BaseCommit> base) {
    InputLoader inputs =
        new InputLoader(request.paths(), standardInput, files, options, ChartBudget.usual());
    ChangeSet change = new ChangeSet(inputs.addons(), base);
    ResultCache cache =
        session
            .map(kept -> new ResultCache(options, files, kept))
            .orElseGet(() -> new ResultCache(options, files, base.isPresent()));
    Renderer renderer =
        new Renderer(
            options.helm(), session.map(SessionCache::renderings).orElseGet(Renderings::new));

    Map<AddonSource, DefinitionIndex> indexes =
        forEach("rendering", change.current(), addon -> cache.index(addon, renderer::render));
    indexes.putAll(forEach("rendering", change.replaced(), old -> renderer.render(old).index()));
    GivenAddons given = new GivenAddons(request.addons(), inputs.addons(), files, options);
    indexes.putAll(forEach("rendering", given.addons(), addon -> renderer.render(addon).index()));
    NeighbourLookup now = new NeighbourLookup(given.after(change.current()), indexes, renderer);
    NeighbourLookup before = new NeighbourLookup(given.after(change.before()), indexes, renderer);

    AddonChecker checker = new AddonChecker(options, files, base, before, renderer);
    Map<AddonSource, CheckResult> results =
        forEach(
            "checking",
            change.affected(indexes),
            addon ->
                cache.result(
                    addon,
                    now.of(addon),
                    (same, neighbours) -> {
                      progress.notCached(same.path());
                      return checker.check(same, neighbours);
                    }));

    List<AddonSource> unaffected =
        inputs.addons().stream().filter(addon -> !results.containsKey(addon)).toList();
    List<LintReport.Failure> failures =
        Stream.concat(inputs.failures(results).stream(), given.failures(renderer).stream())
            .toList();
    return new CheckedInputs(
        results, unaffected, failures, inputs.skipped(results), now.definitions(), renderer);
  }

  private <T> Map<AddonSource, T> forEach(
      String activity, List<AddonSource> addons, Function<AddonSource, T> work) {
    AtomicInteger begun = new AtomicInteger();
    return Parallel.map(
        addons,
        addon -> {
          synchronized (begun) {
            progress.at(begun.getAndIncrement(), addons.size(), activity + " " + addon.name());
          }
          return work.apply(addon);
        });
  }

  /** Returns the files beside the inputs that bear on a run, or would if they existed. */
  public List<Path> settingsFiles() {
    Config settings = project.config();
    return Stream.of(
            Stream.of(request.baseline().orElse(project.baseline())),
            settings.file().stream(),
            settings.customRules().stream(),
            settings.charts().values().stream()
                .flatMap(chart -> chart.valueSets().stream())
                .flatMap(set -> set.values().files().stream())
                .map(file -> Path.of(file.path())))
        .flatMap(files -> files)
        .toList();
  }

  Project project() {
    return project;
  }

  LintRequest request() {
    return request;
  }

  Baseline baseline() throws InputException {
    Optional<Path> file = request.baseline();
    return file.isEmpty() ? Baseline.EMPTY : Baseline.read(file.get(), project.boundary());
  }

  Optional<BaseCommit> baseCommit() throws InputException {
    Optional<String> revision = request.since();
    try {
      return revision.isEmpty()
          ? Optional.empty()
          : Optional.of(BaseCommit.load(revision.get(), request.paths(), project, options));
    } catch (InputException e) {
      throw new InputException(project.root(), "--since: " + e.getMessage());
    }
  }
}
