package io.kbguard.linter.config;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.Checker;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.format.FormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a team's own rules from files and folders. */
public final class RuleFiles {
  private RuleFiles() {}

  /** A folder stands for the YAML files directly in it, as in a mounted ConfigMap. */
  public static List<CustomRule> read(List<Path> paths, FileBoundary boundary)
      throws InputException {
    List<CustomRule> rules = new ArrayList<>();
    Set<Path> seen = new HashSet<>();
    for (Path path : paths) {
      FileBoundary around = boundary.around(path);
      for (Path file : filesIn(path, around)) {
        try {
          if (seen.add(file.toAbsolutePath().normalize())) {
            rules.addAll(CustomRule.parse(around.text(file).text(), taken(rules)));
          }
        } catch (IOException | FormatException e) {
          throw InputException.in(file, e);
        }
      }
    }
    return rules;
  }

  /** Returns every id that a finding can have. */
  public static List<String> idsWith(List<CustomRule> custom) {
    return Stream.of(
            Checker.ruleIds().stream(),
            Stream.of(LintReport.STALE_BASELINE),
            custom.stream().map(CustomRule::id))
        .flatMap(ids -> ids)
        .toList();
  }

  private static List<String> taken(List<CustomRule> custom) {
    return Stream.concat(
            Stream.of(Config.ALL, LintReport.COULD_NOT_CHECK), idsWith(custom).stream())
        .toList();
  }

  private static List<Path> filesIn(Path path, FileBoundary boundary) throws InputException {
    try {
      boundary.require(path);
      if (!Files.isDirectory(path)) {
        return List.of(path);
      }
      try (Stream<Path> entries = Files.list(path)) {
        List<Path> files =
            entries
                .filter(file -> String.valueOf(file.getFileName()).matches("(?i)[^.].*\\.ya?ml"))
                .sorted()
                .toList();
        if (files.isEmpty()) {
          throw new InputException(path, "the folder holds no .yaml or .yml file of rules");
        }
        return files;
      }
    } catch (IOException e) {
      throw InputException.in(path, e);
    }
  }
}
