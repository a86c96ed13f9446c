package io.kbguard.linter;

import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import java.util.List;

/**
 * The result of one run.
 *
 * @param charts how many charts were checked
 * @param objects how many KubeBlocks objects were checked
 */
public record Report(List<Entry> entries, List<Failure> failures, int charts, int objects) {
  /**
   * A finding at its place in the source.
   *
   * @param chart the chart's folder name, or empty
   * @param alsoIn the other objects in which the same line causes the same defect
   */
  public record Entry(Finding finding, String chart, Location location, List<String> alsoIn) {}

  /** An input that could not be checked. */
  public record Failure(String path, String message) {
    Failure(String path, Exception cause) {
      this(path, String.valueOf(cause.getMessage()));
    }
  }

  public long count(Severity severity) {
    return entries.stream().filter(entry -> entry.finding().severity() == severity).count();
  }

  /** Returns 2 if something could not be checked, else 1 if there is an error, else 0. */
  public int exitCode() {
    return !failures.isEmpty() ? 2 : count(Severity.ERROR) > 0 ? 1 : 0;
  }
}
