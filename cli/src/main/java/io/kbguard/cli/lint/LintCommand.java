package io.kbguard.cli.lint;

import io.kbguard.linter.BaselineUpdater;
import io.kbguard.linter.Fixer;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.LintRequest;
import io.kbguard.linter.Linter;
import io.kbguard.linter.ProgressListener;
import io.kbguard.linter.cache.SessionCache;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.watch.InputWatcher;
import io.kbguard.rules.cel.CustomRule;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard lint}. */
@Command(
    name = "lint",
    description = "Check addons, and the Clusters that use them.",
    sortOptions = false,
    footer =
        "%nExit status: 0 nothing blocks; 1 an error, or what --fail-on names; 2 something could"
            + " not be checked.")
public final class LintCommand implements Callable<Integer> {
  private static final List<String> ACTIONS =
      List.of("--write-baseline", "--prune-baseline", "--fix", "--diff", "--watch");

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "PATH",
      description =
          "A chart, a folder of charts or manifests, a .tgz, a manifest, or - for standard input."
              + " Default: the current folder.")
  private List<String> paths = List.of(".");

  @Mixin private ReportOptions reports;
  @Mixin private InputOptions inputs;
  @Mixin private GateOptions gating;
  @Mixin private ProjectOptions projects;

  @Option(names = "--watch", description = "Keep running, and check again what a change affects.")
  private boolean watch;

  @Option(names = "--write-baseline", description = "Accept today's findings into the baseline.")
  private boolean writeBaseline;

  @Option(names = "--prune-baseline", description = "Remove the baseline's stale entries.")
  private boolean pruneBaseline;

  @Option(names = "--fix", description = "Make the edits that are certainly right.")
  private boolean fix;

  @Option(names = "--diff", description = "Print those edits as a patch, and change nothing.")
  private boolean diff;

  @Option(names = "--no-cache", description = "Neither read nor write the cache folder.")
  private boolean noCache;

  private FileBoundary boundary = FileBoundary.REPOSITORIES;
  private List<CustomRule> customRules = List.of();
  private String patch = "";

  @Override
  public Integer call() throws IOException, InterruptedException {
    requireCompatibleFlags();
    boundary = projects.boundary();
    if (watch) {
      inputs.requireRereadableValues(spec.commandLine());
      new WatchLoop(spec.commandLine().getErr()).run(this::lintWatching, this::publish);
    }
    LintReport report;
    try (ProgressLine progress = new ProgressLine(spec.commandLine().getErr())) {
      report = lint(progress);
    } catch (InputException e) {
      report = LintReport.of(e);
    }
    publish(report);
    return Math.max(report.exitCode(), patch.isEmpty() ? 0 : 1);
  }

  private void publish(LintReport report) throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    out.append(patch).flush();
    reports.print(report, customRules, diff ? spec.commandLine().getErr() : out);
    reports.save(report, customRules, boundary);
  }

  private void requireCompatibleFlags() {
    List<String> actions = given(ACTIONS);
    List<String> clash = new ArrayList<>(actions);
    if (writeBaseline || pruneBaseline) {
      clash.addAll(given(List.of("--since", "--no-baseline")));
    } else if (!actions.isEmpty() && paths.contains("-")) {
      clash.add("standard input");
    }
    if (watch) {
      clash.addAll(given(List.of("--since")));
    }
    if (clash.size() > 1) {
      throw new ParameterException(
          spec.commandLine(), clash.get(0) + " cannot be used with " + clash.get(1));
    }
  }

  private List<String> given(List<String> flags) {
    return flags.stream().filter(spec.commandLine().getParseResult()::hasMatchedOption).toList();
  }

  private Linter linter(boolean updating, ProgressListener progress, Optional<SessionCache> session)
      throws InputException {
    Project project = projects.project(paths);
    boundary = project.boundary();
    LintOptions options = inputs.options(project, cacheFolder());
    customRules = options.customRules();
    LintRequest request =
        gating.request(paths, inputs.addons(), project, projects.baseline(project, updating));
    return new Linter(options, project, request, progress, session);
  }

  private LintReport lintWatching(
      SessionCache session, InputWatcher watcher, ProgressListener progress) throws IOException {
    watcher.watch(
        Stream.concat(paths.stream().map(Path::of), inputs.files().stream()).toList(), boundary);
    try {
      Linter linter = linter(false, progress, Optional.of(session));
      watcher.watch(linter.settingsFiles(), boundary);
      return linter.lint(InputStream.nullInputStream());
    } catch (InputException e) {
      watcher.watch(List.of(Path.of(e.path())), boundary);
      return LintReport.of(e);
    }
  }

  private LintReport lint(ProgressListener progress) throws InputException {
    boolean updating = writeBaseline || pruneBaseline;
    Linter linter = linter(updating, progress, Optional.empty());
    if (updating) {
      return new BaselineUpdater(linter).update(System.in, writeBaseline);
    }
    if (fix || diff) {
      Fixer.FixResult result = new Fixer(linter).fix(fix);
      patch = diff ? result.diff() : "";
      return result.report();
    }
    return linter.lint(System.in);
  }

  private Optional<Path> cacheFolder() {
    String base = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), "");
    String home =
        Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    Path folder = (base.isEmpty() ? Path.of(home, ".cache") : Path.of(base)).resolve("kbguard");
    boolean exposed = paths.stream().anyMatch(input -> boundary.exposes(folder, Path.of(input)));
    return noCache || exposed || !folder.isAbsolute() ? Optional.empty() : Optional.of(folder);
  }
}
