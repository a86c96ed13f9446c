package io.kbguard.cluster.validate;

import io.kbguard.cluster.Mode;
import io.kbguard.cluster.RuleModes;
import io.kbguard.cluster.Verdict;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts findings into the words of a denial and of warnings. */
final class Answer {
  // The API server cuts every warning short once all of them pass 4096 characters.
  private static final int MAX_WARNINGS = 10;
  private static final int LONGEST_WARNING = 380;

  private final RuleModes modes;
  private final List<String> warnings = new ArrayList<>();

  Answer(RuleModes modes) {
    this.modes = modes;
  }

  void remark(String text) {
    warnings.add(clipped("kbguard: " + text));
  }

  /** {@code before} gives the findings of what is being replaced; it is only asked to deny. */
  Verdict give(List<Finding> findings, Supplier<Stream<Finding>> before) {
    List<Finding> shown =
        findings.stream()
            .filter(finding -> modes.of(finding.rule()) != Mode.OFF)
            .sorted(Comparator.comparing(Finding::severity).reversed())
            .toList();
    Set<String> inherited =
        shown.stream().anyMatch(this::wouldDeny)
            ? before
                .get()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .map(Answer::identity)
                .collect(Collectors.toSet())
            : Set.of();
    List<String> denials = new ArrayList<>();
    for (Finding finding : shown) {
      if (wouldDeny(finding) && !inherited.contains(identity(finding))) {
        denials.add(denial(finding));
      } else {
        String why = wouldDeny(finding) ? " (allowed, since it is not new)" : "";
        warnings.add(
            clipped(
                "kbguard "
                    + finding.severity()
                    + " ["
                    + finding.rule()
                    + "]"
                    + why
                    + " "
                    + subject(finding)
                    + ": "
                    + finding.message()));
      }
    }
    List<String> distinct =
        new ArrayList<>(warnings.stream().distinct().limit(MAX_WARNINGS).toList());
    long more = warnings.stream().distinct().count() - distinct.size();
    if (more > 0) {
      distinct.add("kbguard: and " + more + " more; `kbguard lint` lists them all");
    }
    return new Verdict(
        denials.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", denials)), distinct);
  }

  private boolean wouldDeny(Finding finding) {
    return finding.severity() == Severity.ERROR && modes.of(finding.rule()) == Mode.ENFORCE;
  }

  /** An object's name changes with each chart version, and is otherwise part of the defect. */
  private static String identity(Finding finding) {
    return Finding.withoutVersions(finding.subject().name()) + " " + finding.cause();
  }

  private static String denial(Finding finding) {
    return Printable.line(
        "[%s] %s: %s. Effect: %s. Help: %s (see: kbguard explain %s)"
            .formatted(
                finding.rule(),
                subject(finding),
                finding.message(),
                finding.effect(),
                finding.help(),
                finding.rule()));
  }

  private static String subject(Finding finding) {
    return finding.subject().kindName() + " " + finding.subject().name();
  }

  private static String clipped(String text) {
    String line = Printable.line(text);
    return line.codePointCount(0, line.length()) > LONGEST_WARNING
        ? line.substring(0, line.offsetByCodePoints(0, LONGEST_WARNING)) + "..."
        : line;
  }
}
