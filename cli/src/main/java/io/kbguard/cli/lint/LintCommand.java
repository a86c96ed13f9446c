package io.kbguard.cli.lint;

import static java.util.Objects.requireNonNull;

import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.linter.BaselineUpdater;
import io.kbguard.linter.Fixer;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.Linter;
import io.kbguard.linter.ProgressListener;
import io.kbguard.linter.config.CrdFolder;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.EmbeddedHelm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.helm.InstalledHelm;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
      List.of("--write-baseline", "--prune-baseline", "--fix", "--diff");

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "PATH",
      description =
          "A chart, a folder of charts or manifests, a .tgz, a manifest, or - for standard input."
              + " Default: the current folder.")
  private List<String> paths = List.of();

  @Option(
      names = "--addons",
      paramLabel = "PATH",
      description =
          "Addons to check Clusters and OpsRequests against. They are not checked themselves. May"
              + " be repeated.")
  private List<String> addons = List.of();

  @Mixin private ReportOptions reports;

  @Option(
      names = "--kubeblocks",
      paramLabel = "VERSION",
      completionCandidates = CompletionCandidates.Lines.class,
      description = "A line (1.0, 1.1, 1.2) or an exact release. Default: each chart's own line.")
  private @Nullable Target target;

  @Option(
      names = "--crds",
      paramLabel = "DIR",
      description = "Take the schemas from the KubeBlocks CRDs in this folder.")
  private @Nullable Path crds;

  @Option(
      names = {"-f", "--values"},
      paramLabel = "FILE",
      description = "A values file, as for Helm. May be repeated.")
  private List<Path> valueFiles = List.of();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Values, as for Helm. May be repeated.")
  private List<String> assignments = List.of();

  @Option(
      names = "--helm",
      paramLabel = "PATH",
      description = "Render with this helm program, not the embedded one.")
  private @Nullable String helm;

  @Mixin private RuleOptions ruleFiles;
  @Mixin private GateOptions gating;

  @Option(names = "--write-baseline", description = "Accept today's findings into the baseline.")
  private boolean writeBaseline;

  @Option(names = "--prune-baseline", description = "Remove the baseline's stale entries.")
  private boolean pruneBaseline;

  @Option(names = "--fix", description = "Make the edits that are certainly right.")
  private boolean fix;

  @Option(names = "--diff", description = "Print those edits as a patch, and change nothing.")
  private boolean diff;

  @Option(
      names = "--unsafe-fixes",
      description = "With --fix or --diff, add the edits that a person should review.")
  private boolean unsafeFixes;

  @Option(names = "--no-cache", description = "Neither read nor write the cache folder.")
  private boolean noCache;

  private FileBoundary boundary = FileBoundary.REPOSITORIES;
  private List<CustomRule> customRules = List.of();
  private String patch = "";

  @Override
  public Integer call() throws IOException {
    requireCompatibleFlags();
    boundary = gating.boundary();
    LintReport report;
    try (ProgressLine progress = new ProgressLine(spec.commandLine().getErr())) {
      report = lint(paths.isEmpty() ? List.of(".") : paths, progress);
    } catch (InputException e) {
      report = LintReport.of(e);
    }
    PrintWriter out = spec.commandLine().getOut();
    out.append(patch).flush();
    reports.print(report, customRules, diff ? spec.commandLine().getErr() : out);
    reports.save(report, customRules, boundary);
    return Math.max(report.exitCode(), patch.isEmpty() ? 0 : 1);
  }

  private void requireCompatibleFlags() {
    if (unsafeFixes && !fix && !diff) {
      throw new ParameterException(spec.commandLine(), "--unsafe-fixes needs --fix or --diff");
    }
    List<String> actions = given(ACTIONS);
    List<String> clash = new ArrayList<>(actions);
    if (writeBaseline || pruneBaseline) {
      clash.addAll(given(List.of("--since", "--no-baseline")));
    } else if (!actions.isEmpty() && paths.contains("-")) {
      clash.add("standard input");
    }
    if (clash.size() > 1) {
      throw new ParameterException(
          spec.commandLine(), clash.get(0) + " cannot be used with " + clash.get(1));
    }
  }

  private List<String> given(List<String> flags) {
    return flags.stream().filter(spec.commandLine().getParseResult()::hasMatchedOption).toList();
  }

  private LintReport lint(List<String> inputs, ProgressListener progress) throws InputException {
    // Charts are rendered there.
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    if (!Files.isWritable(temporary)) {
      throw new InputException(
          temporary, "the folder for temporary files cannot be written; set TMPDIR");
    }
    Project project = gating.project(inputs);
    boundary = project.boundary();
    customRules = ruleFiles.rules(project);
    boolean updating = writeBaseline || pruneBaseline;
    Linter linter =
        new Linter(options(), project, gating.request(inputs, addons, project, updating), progress);
    if (updating) {
      return new BaselineUpdater(linter).update(System.in, writeBaseline);
    }
    if (fix || diff) {
      Fixer.FixResult result = new Fixer(linter, unsafeFixes).fix(fix);
      patch = diff ? result.diff() : "";
      return result.report();
    }
    return linter.lint(System.in);
  }

  private LintOptions options() throws InputException {
    List<SourceFile> values = new ArrayList<>();
    for (Path file : valueFiles) {
      try {
        boolean piped = file.toString().equals("-");
        values.add(
            SourceFile.decode(
                file.toString(),
                piped
                    ? FileBoundary.read(System.in, "standard input")
                    : boundary.around(file).read(file)));
      } catch (IOException e) {
        throw new InputException(file, "-f: " + InputException.of(e).getMessage());
      }
    }
    Schemas schemas;
    try {
      schemas = crds == null ? Schemas.shipped() : CrdFolder.read(crds, boundary.around(crds));
    } catch (InputException e) {
      throw new InputException(requireNonNull(crds), "--crds: " + e.getMessage());
    }
    RuleModes defaults = new RuleModes(Map.of());
    return new LintOptions(
        schemas,
        helm == null ? new EmbeddedHelm() : new InstalledHelm(helm),
        new HelmValues(values, assignments),
        Optional.ofNullable(target),
        customRules,
        rule -> defaults.of(rule) == Mode.ENFORCE,
        helm == null ? cacheFolder() : Optional.empty(),
        LocalDate.now(ZoneOffset.UTC));
  }

  private Optional<Path> cacheFolder() {
    String base = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), "");
    String home =
        Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    Path folder = (base.isEmpty() ? Path.of(home, ".cache") : Path.of(base)).resolve("kbguard");
    boolean exposed =
        (paths.isEmpty() ? List.of(".") : paths)
            .stream().anyMatch(input -> boundary.exposes(folder, Path.of(input)));
    return noCache || exposed || !folder.isAbsolute() ? Optional.empty() : Optional.of(folder);
  }
}
