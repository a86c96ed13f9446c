package io.kbguard.cli.lint;

import static java.util.Objects.requireNonNull;

import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.config.CrdFolder;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.helm.EmbeddedHelm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.linter.helm.InstalledHelm;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of {@code lint} and {@code lsp} that say how charts are rendered and judged. */
public final class InputOptions {
  @Option(
      names = "--addons",
      paramLabel = "PATH",
      description =
          "Addons to check Clusters and OpsRequests against. They are not checked themselves. May"
              + " be repeated.")
  private List<String> addons = List.of();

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

  private @Nullable Schemas schemas;

  public List<String> addons() {
    return addons;
  }

  /** Returns the files and folders that these options name, and that each run reads again. */
  List<Path> files() {
    return Stream.of(addons.stream().map(Path::of), valueFiles.stream(), ruleFiles.paths().stream())
        .flatMap(paths -> paths)
        .toList();
  }

  /** Refuses values that a command which runs again and again could read only once. */
  public void requireRereadableValues(CommandLine command) {
    for (Path file : valueFiles) {
      if (file.toString().equals("-") || (Files.exists(file) && !Files.isRegularFile(file))) {
        throw new ParameterException(
            command, "-f " + file + " must be a regular file, since it is read at each change");
      }
    }
  }

  /** The {@code cache} is used only with the embedded Helm. */
  public LintOptions options(Project project, Optional<Path> cache) throws InputException {
    // Charts are rendered there.
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    if (!Files.isWritable(temporary)) {
      throw new InputException(
          temporary, "the folder for temporary files cannot be written; set TMPDIR");
    }
    List<CustomRule> customRules = ruleFiles.rules(project);
    HelmValues values = values(project.boundary());
    RuleModes defaults = new RuleModes(Map.of());
    return new LintOptions(
        schemas(project.boundary()),
        helm == null ? new EmbeddedHelm() : new InstalledHelm(helm),
        values,
        Optional.ofNullable(target),
        customRules,
        rule -> defaults.of(rule) == Mode.ENFORCE,
        cache.filter(any -> helm == null),
        LocalDate.now(ZoneOffset.UTC));
  }

  private HelmValues values(FileBoundary boundary) throws InputException {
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
    return new HelmValues(values, assignments);
  }

  /** They are read once, for as long as the process lives. */
  private synchronized Schemas schemas(FileBoundary boundary) throws InputException {
    if (schemas == null) {
      try {
        schemas = crds == null ? Schemas.shipped() : CrdFolder.read(crds, boundary.around(crds));
      } catch (InputException e) {
        throw new InputException(requireNonNull(crds), "--crds: " + e.getMessage());
      }
    }
    return schemas;
  }
}
