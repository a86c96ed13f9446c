package io.kbguard.linter.report;

import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.rules.Severity;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The result of one run.
 *
 * @param charts how many charts were checked
 * @param objects how many KubeBlocks objects were checked
 */
public record LintReport(
    List<Diagnostic> diagnostics,
    List<Failure> failures,
    int charts,
    int objects,
    List<Judged> targets,
    List<Skipped> skipped,
    Filtering filtering) {
  /** The id of the finding that a baseline's entry matches nothing. */
  public static final String STALE_BASELINE = "stale-baseline";

  /** The id of a failure, in formats that know only findings. */
  public static final String COULD_NOT_CHECK = "could-not-check";

  /**
   * The KubeBlocks that an input was judged against.
   *
   * @param chart the chart's folder name, or empty for the manifests
   */
  public record Judged(String chart, String kubeblocks) {}

  /** A chart or a file in which there is nothing to check. */
  public record Skipped(String path, String reason) {}

  /** An input that could not be checked. */
  public record Failure(String path, String message) {
    public Failure(String path, Exception cause) {
      this(path, String.valueOf(cause.getMessage()));
    }

    /** Describes a fault in kbguard's own code. */
    public static Failure internal(String path, Throwable fault) {
      String where =
          Stream.of(fault.getStackTrace())
              .limit(5)
              .map(frame -> "\nat " + frame)
              .collect(Collectors.joining());
      return new Failure(path, "internal error; please report it: " + fault + where);
    }
  }

  /**
   * How the findings were filtered.
   *
   * @param failOn the least severity that fails the run; empty if none does
   * @param old findings that the base commit had too
   * @param unaffected charts that the change since that commit cannot have harmed
   * @param remarks what else the user should know, in whole sentences
   */
  public record Filtering(
      Path root,
      Optional<Severity> failOn,
      int waived,
      int baselined,
      int old,
      int unaffected,
      List<String> remarks) {
    static Filtering none(Path root) {
      return new Filtering(root, Config.NONE.failOn(), 0, 0, 0, 0, List.of());
    }
  }

  /** Returns the report of a run that could not start. */
  public static LintReport of(InputException cause) {
    Path root = FileBoundary.repositoryOf(Path.of(cause.path())).orElse(Project.NONE.root());
    return new LintReport(
        List.of(),
        List.of(new Failure(cause.path(), cause)),
        0,
        0,
        List.of(),
        List.of(),
        Filtering.none(root));
  }

  public long count(Severity severity) {
    return diagnostics.stream().filter(diagnostic -> diagnostic.severity() == severity).count();
  }

  /** Whether a finding fails the run. */
  public boolean blocks(Diagnostic diagnostic) {
    return filtering
        .failOn
        .filter(least -> diagnostic.severity().compareTo(least) >= 0)
        .isPresent();
  }

  /** Returns an id for a failure that is the same in every run. */
  public String fingerprint(Failure failure) {
    long alike =
        failures.stream()
            .takeWhile(other -> !other.equals(failure))
            .filter(other -> other.path.equals(failure.path))
            .count();
    return new Digest()
        .add(COULD_NOT_CHECK, fromRoot(failure.path), String.valueOf(alike))
        .finish();
  }

  /** Returns a path as CI knows it: from the repository's root. */
  public String fromRoot(String path) {
    return Project.relative(filtering.root, path);
  }

  /** Returns 2 if something could not be checked, else 1 if a finding blocks, else 0. */
  public int exitCode() {
    return !failures.isEmpty() ? 2 : diagnostics.stream().anyMatch(this::blocks) ? 1 : 0;
  }
}
