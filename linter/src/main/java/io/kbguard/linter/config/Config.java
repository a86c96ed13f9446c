package io.kbguard.linter.config;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code .kbguard.yaml} says.
 *
 * @param failOn empty for {@code never}
 * @param severities by rule; empty for {@code off}
 * @param ruleNames every mention of a rule, to be checked once the custom rules are known
 * @param excluded paths from the project's root
 * @param enforced the rules that admission enforces, if they are not its default ones
 * @param charts by their path from the project's root
 */
public record Config(
    Optional<Path> file,
    Optional<Target> target,
    Optional<Severity> failOn,
    Map<String, Optional<Severity>> severities,
    Map<String, Node> ruleNames,
    Optional<Path> baseline,
    List<Path> customRules,
    List<Path> excluded,
    Optional<Set<String>> enforced,
    Map<Path, ChartSettings> charts) {
  /** In {@code enforced}, stands for every rule. */
  public static final String ALL = "all";

  /** The settings of a project that has no file. */
  public static final Config NONE =
      new Config(
          Optional.empty(),
          Optional.empty(),
          Optional.of(Severity.ERROR),
          Map.of(),
          Map.of(),
          Optional.empty(),
          List.of(),
          List.of(),
          Optional.empty(),
          Map.of());

  /** What is set for one chart. */
  public record ChartSettings(Optional<Target> target, List<ValueSet> valueSets) {}

  /** Reads the file and the values files that it names. Both paths are absolute. */
  public static Config read(Path file, Path root, FileBoundary boundary) throws InputException {
    try {
      return new ConfigReader(file, root, boundary.around(file)).read();
    } catch (IOException | FormatException e) {
      throw InputException.in(file, e);
    }
  }

  public ChartSettings of(Path chart) {
    return charts.getOrDefault(chart, new ChartSettings(target, List.of(ValueSet.DEFAULT)));
  }

  /** Refuses a setting for a rule that does not exist. */
  public void requireRules(List<String> ids) throws InputException {
    for (Map.Entry<String, Node> mention : ruleNames.entrySet()) {
      String id = mention.getKey();
      if (!ids.contains(id)) {
        throw InputException.in(
            file.orElseThrow(), new FormatException(mention.getValue(), NameHints.noRule(id, ids)));
      }
    }
  }
}
