package io.kbguard.cli.lint;

import io.kbguard.linter.InputException;
import io.kbguard.linter.LintRequest;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.rules.Severity;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code lint} that decide which findings count. */
final class GateOptions {
  enum FailOn {
    ERROR,
    WARNING,
    NOTE,
    NEVER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--since",
      paramLabel = "REF",
      description = "Check what has changed since this branch left REF, and report what is new.")
  private @Nullable String since;

  @Option(
      names = "--fail-on",
      paramLabel = "SEVERITY",
      description = "One of ${COMPLETION-CANDIDATES}. Default: error.")
  private @Nullable FailOn failOn;

  @Option(
      names = "--baseline",
      paramLabel = "FILE",
      description = "The accepted findings. Default: .kbguard-baseline.json, if it exists.")
  private @Nullable Path baseline;

  @Option(names = "--no-baseline", description = "Report the accepted findings too.")
  private boolean noBaseline;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The settings. Default: the nearest .kbguard.yaml in the repository.")
  private @Nullable Path config;

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description =
          "The folder that links and dependencies may not leave. Default: the repository, or"
              + " outside Git the chart with its dependencies.")
  private @Nullable Path root;

  /** Returns what may be written even if the settings cannot be read. */
  FileBoundary boundary() {
    return root == null ? FileBoundary.REPOSITORIES : FileBoundary.within(root);
  }

  Project project(List<String> paths) throws InputException {
    String first = paths.stream().filter(path -> !path.equals("-")).findFirst().orElse(".");
    return Project.around(Path.of(first), Optional.ofNullable(root), Optional.ofNullable(config));
  }

  /** A baseline that is named must exist; the default one is needed only to be updated. */
  LintRequest request(
      List<String> paths, List<String> addons, Project project, boolean updatesBaseline) {
    Optional<Path> named = Optional.ofNullable(baseline).or(project.config()::baseline);
    Optional<Path> file =
        named.or(
            () ->
                Optional.of(project.baseline())
                    .filter(
                        path -> updatesBaseline || Files.exists(path, LinkOption.NOFOLLOW_LINKS)));
    Optional<Severity> least =
        failOn == null
            ? project.config().failOn()
            : Stream.of(Severity.values())
                .filter(each -> each.name().equals(failOn.name()))
                .findFirst();
    return new LintRequest(
        paths, addons, Optional.ofNullable(since), file.filter(path -> !noBaseline), least);
  }
}
