package io.kbguard.linter;

import io.kbguard.linter.config.Config;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The result of one run.
 *
 * @param charts how many charts were checked
 * @param objects how many KubeBlocks objects were checked
 */
public record Report(
    List<Entry> entries, List<Failure> failures, int charts, int objects, Gating gating) {
  /** The id of the finding that a baseline's entry matches nothing. */
  public static final String STALE_BASELINE = "stale-baseline";

  /** The id of a failure, in formats that know only findings. */
  public static final String COULD_NOT_CHECK = "could-not-check";

  public Report(List<Entry> entries, List<Failure> failures, int charts, int objects) {
    this(entries, failures, charts, objects, Gating.none(Project.NONE.root()));
  }

  /**
   * A finding at its place in the source.
   *
   * @param chart the chart's folder name, or empty
   * @param alsoIn the other objects in which the same line causes the same defect
   * @param valueSets the sets of values that give it; none if the chart's own values do
   */
  public record Entry(
      Finding finding,
      String chart,
      Location location,
      List<String> alsoIn,
      List<String> valueSets,
      Identity identity) {
    public Entry(Finding finding, String chart, Location location, List<String> alsoIn) {
      this(
          finding,
          chart,
          location,
          alsoIn,
          List.of(),
          new Identity.Maker(chart, "").of(finding, location.file().path(), location));
    }

    Entry withSeverity(Severity severity) {
      return new Entry(
          finding.withSeverity(severity), chart, location, alsoIn, valueSets, identity);
    }
  }

  /** An input that could not be checked. */
  public record Failure(String path, String message) {
    Failure(String path, Exception cause) {
      this(path, String.valueOf(cause.getMessage()));
    }
  }

  /**
   * How the findings were sifted.
   *
   * @param failOn the least severity that fails the run; empty if none does
   * @param old findings that the earlier commit had too
   * @param unaffected charts that the change since that commit cannot have harmed
   * @param remarks what else the user should know, in whole sentences
   */
  public record Gating(
      Path root,
      Optional<Severity> failOn,
      int waived,
      int baselined,
      int old,
      int unaffected,
      List<String> remarks) {
    static Gating none(Path root) {
      return new Gating(root, Config.NONE.failOn(), 0, 0, 0, 0, List.of());
    }
  }

  /** Returns the report of a run that could not start. */
  public static Report of(InputException cause) {
    Path root = Reach.repositoryOf(Path.of(cause.path())).orElse(Project.NONE.root());
    return new Report(
        List.of(), List.of(new Failure(cause.path(), cause)), 0, 0, Gating.none(root));
  }

  public long count(Severity severity) {
    return entries.stream().filter(entry -> entry.finding().severity() == severity).count();
  }

  /** Whether a finding fails the run. */
  public boolean blocks(Entry entry) {
    return gating
        .failOn
        .filter(least -> entry.finding.severity().compareTo(least) >= 0)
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
    return Project.relative(gating.root, path);
  }

  /** Returns 2 if something could not be checked, else 1 if a finding blocks, else 0. */
  public int exitCode() {
    return !failures.isEmpty() ? 2 : entries.stream().anyMatch(this::blocks) ? 1 : 0;
  }
}
