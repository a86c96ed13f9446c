package io.kbguard.linter;

import io.kbguard.linter.config.Config;
import io.kbguard.linter.helm.Helm;
import io.kbguard.linter.helm.HelmValues;
import io.kbguard.rules.cel.CustomRule;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What a run checks with.
 *
 * @param values overrides for every chart
 * @param target outranks the settings and what each chart declares
 * @param enforced the rules that admission enforces unless the settings name others
 * @param cache the folder in which results are kept. Its key does not cover {@code helm}, so it
 *     must be empty unless that is the embedded one
 * @param today decides whether a waiver has expired
 */
public record LintOptions(
    Schemas schemas,
    Helm helm,
    HelmValues values,
    Optional<Target> target,
    List<CustomRule> customRules,
    Predicate<String> enforced,
    Optional<Path> cache,
    LocalDate today) {
  /** Returns the rules that admission enforces, given a project's settings. */
  public Predicate<String> enforcedUnder(Config settings) {
    return settings
        .enforced()
        .<Predicate<String>>map(ids -> rule -> ids.contains(rule) || ids.contains(Config.ALL))
        .orElse(enforced);
  }
}
