package io.kbguard.linter.editor;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.Analysis;
import io.kbguard.linter.InputException;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.load.InputLoader;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Why something could not be checked, at the line that Helm or the YAML reader names.
 *
 * @param line counted from 1. It may lie past the end of the file
 */
public record LocatedFailure(Path file, int line, String message) {
  // Helm starts a template's path with the name of its chart.
  private static final Pattern TEMPLATE_LINE =
      Pattern.compile("(?<![^\\s(\"])[^\\s/(\"]++/([^:\"()\\n]++):(\\d{1,9})");
  private static final Pattern FILE =
      Pattern.compile(
          "(?:parse error on [^\\s/]++/|in what |cannot load )([^:\\n]+?)(?::| renders)");
  private static final Pattern LINE = Pattern.compile("\\bline (\\d{1,9})");

  /** Returns the failures that the author of an addon would want to hear of. */
  public static List<LocatedFailure> in(Analysis analysis) {
    return analysis.report().failures().stream()
        .filter(failure -> !failure.message().startsWith(InputLoader.NOTHING_TO_CHECK))
        .flatMap(
            failure ->
                sourcesOf(failure, analysis)
                    .map(files -> inChart(failure, files))
                    .orElseGet(() -> Optional.of(of(failure)))
                    .stream())
        .toList();
  }

  /** Places a failure in the file that it names, or in the {@code Chart.yaml} of a folder. */
  public static LocatedFailure of(LintReport.Failure failure) {
    Path path = Path.of(failure.path());
    return new LocatedFailure(
        Files.isDirectory(path) ? path.resolve("Chart.yaml") : path,
        lineIn(failure.message()),
        failure.message());
  }

  private static Optional<Map<String, SourceFile>> sourcesOf(
      LintReport.Failure failure, Analysis analysis) {
    for (AddonSource addon : analysis.checked().results().keySet()) {
      if (addon.isChart() && addon.path().equals(failure.path())) {
        try {
          return Optional.of(addon.chart().sources());
        } catch (InputException changed) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  /** An editor opens the charts of other projects too, and those are left alone. */
  private static Optional<LocatedFailure> inChart(
      LintReport.Failure failure, Map<String, SourceFile> files) {
    if (files.values().stream().noneMatch(file -> file.mentions("kubeblocks.io/"))) {
      return Optional.empty();
    }
    String message = failure.message();
    // Helm names each call on the way down. The chart's own last one is where to start looking.
    Optional<LocatedFailure> inTemplate =
        TEMPLATE_LINE
            .matcher(message)
            .results()
            .filter(match -> files.containsKey(match.group(1)))
            .reduce((outer, inner) -> inner.group(1).startsWith("charts/") ? outer : inner)
            .map(match -> at(files, match.group(1), Integer.parseInt(match.group(2)), message));
    return inTemplate
        .or(
            () ->
                FILE.matcher(message)
                    .results()
                    .filter(match -> files.containsKey(match.group(1)))
                    .findFirst()
                    .map(match -> at(files, match.group(1), lineIn(message), message)))
        .or(() -> Optional.of(of(failure)));
  }

  private static LocatedFailure at(
      Map<String, SourceFile> files, String name, int line, String message) {
    return new LocatedFailure(Path.of(requireNonNull(files.get(name)).path()), line, message);
  }

  private static int lineIn(String message) {
    Matcher line = LINE.matcher(message);
    return line.find() ? Integer.parseInt(line.group(1)) : 1;
  }
}
