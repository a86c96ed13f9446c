package io.kbguard.linter.report;

import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.Snippet;
import io.kbguard.linter.source.SourceFix;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import java.util.List;
import java.util.Optional;

/**
 * A {@link Finding} at its place in the source, as plain data.
 *
 * @param fix the edit that cures it, if the source can take one
 * @param chart the chart's folder name, or empty
 * @param kind that of the object, or empty if the finding is about a line of a file
 * @param alsoIn the other objects in which the same line causes the same defect
 * @param valueSets the sets of values that give it; none if the chart's own values do
 */
public record Diagnostic(
    String rule,
    Severity severity,
    String message,
    String effect,
    String help,
    List<String> chain,
    Optional<SourceFix> fix,
    String chart,
    String kind,
    String name,
    Snippet location,
    List<String> alsoIn,
    List<String> valueSets,
    FindingIdentity identity) {
  public static Diagnostic of(
      Finding finding,
      String chart,
      Location at,
      List<String> alsoIn,
      List<String> valueSets,
      FindingIdentity identity) {
    return new Diagnostic(
        finding.rule(),
        finding.severity(),
        finding.message(),
        finding.effect(),
        finding.help(),
        finding.chain(),
        Optional.empty(),
        chart,
        finding.subject().kindName(),
        finding.subject().name(),
        Snippet.of(at),
        alsoIn,
        valueSets,
        identity);
  }

  public Diagnostic withSeverity(Severity other) {
    return new Diagnostic(
        rule, other, message, effect, help, chain, fix, chart, kind, name, location, alsoIn,
        valueSets, identity);
  }

  public Diagnostic withFix(Optional<SourceFix> edit) {
    return new Diagnostic(
        rule, severity, message, effect, help, chain, edit, chart, kind, name, location, alsoIn,
        valueSets, identity);
  }
}
