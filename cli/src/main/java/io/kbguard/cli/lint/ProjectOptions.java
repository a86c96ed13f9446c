package io.kbguard.cli.lint;

import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code lint} and {@code lsp} that name a repository's settings and bounds. */
public final class ProjectOptions {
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

  public Project project(List<String> paths) throws InputException {
    String first = paths.stream().filter(path -> !path.equals("-")).findFirst().orElse(".");
    return Project.around(Path.of(first), Optional.ofNullable(root), Optional.ofNullable(config));
  }

  /** A baseline that is named must exist; the default one is needed only to be updated. */
  public Optional<Path> baseline(Project project, boolean isUpdated) {
    return Optional.ofNullable(baseline)
        .or(project.config()::baseline)
        .or(
            () ->
                Optional.of(project.baseline())
                    .filter(path -> isUpdated || Files.exists(path, LinkOption.NOFOLLOW_LINKS)))
        .filter(path -> !noBaseline);
  }
}
