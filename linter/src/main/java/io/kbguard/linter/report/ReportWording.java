package io.kbguard.linter.report;

import io.kbguard.linter.source.Snippet;
import io.kbguard.linter.source.SourceFix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The wording that several formats share. Users' text in it is on one line and printable. */
final class ReportWording {
  private ReportWording() {}

  /** Returns a finding in full, a fact to a line. */
  static List<String> details(Diagnostic diagnostic) {
    List<String> lines = new ArrayList<>(List.of(diagnostic.message()));
    subject(diagnostic).ifPresent(subject -> lines.add("In: " + subject));
    if (!diagnostic.chain().isEmpty()) {
      lines.add("Cycle: " + String.join("; ", diagnostic.chain()));
    }
    lines.add("Effect: " + diagnostic.effect());
    lines.add("Help: " + diagnostic.help());
    diagnostic
        .fix()
        .ifPresent(
            fix ->
                lines.add(
                    (fix.isSafe() ? "Fix: " : "Unsafe fix: ") + fix(fix, diagnostic.location())));
    return lines.stream().map(Printable::line).toList();
  }

  /** Says what a fix does, and where, if that is not at the finding. */
  static String fix(SourceFix fix, Snippet finding) {
    if (!fix.path().equals(finding.path())) {
      return fix.title() + " (" + fix.path() + ":" + fix.line() + ")";
    }
    return fix.title() + (fix.line() == finding.line() ? "" : " (line " + fix.line() + ")");
  }

  /** Counts the findings that have a fix, and names the flags that make them. */
  static Optional<String> fixable(LintReport report) {
    List<SourceFix> fixes =
        report.diagnostics().stream().flatMap(diagnostic -> diagnostic.fix().stream()).toList();
    long safe = fixes.stream().filter(SourceFix::isSafe).count();
    String all = "--fix --unsafe-fixes mends " + count(fixes.size(), "finding") + ".";
    if (safe == 0) {
      return fixes.isEmpty() ? Optional.empty() : Optional.of(all);
    }
    return Optional.of(
        "--fix mends " + count(safe, "finding") + "." + (safe < fixes.size() ? " " + all : ""));
  }

  /** Names the objects and the values, if the finding is about an object. */
  static Optional<String> subject(Diagnostic diagnostic) {
    String others =
        diagnostic.alsoIn().isEmpty() ? "" : " and " + diagnostic.alsoIn().size() + " more";
    String values =
        diagnostic.valueSets().isEmpty()
            ? ""
            : ", with the values " + NameHints.quoted(diagnostic.valueSets());
    return !diagnostic.kind().isEmpty()
        ? Optional.of(Printable.line(diagnostic.kind() + " " + diagnostic.name() + others + values))
        : Optional.empty();
  }

  static String failure(LintReport.Failure failure) {
    return Printable.line("could not check " + failure.path() + ": " + failure.message());
  }

  /** Names the target of most inputs, and each input that has another. */
  static Optional<String> targets(LintReport report) {
    List<Map.Entry<String, List<String>>> groups =
        report.targets().stream()
            .collect(
                Collectors.groupingBy(
                    LintReport.Judged::kubeblocks,
                    TreeMap::new,
                    Collectors.mapping(
                        each -> each.chart().isEmpty() ? "the manifests" : each.chart(),
                        Collectors.toList())))
            .entrySet()
            .stream()
            .sorted(Comparator.comparing(group -> -group.getValue().size()))
            .toList();
    return groups.stream()
        .findFirst()
        .map(
            most ->
                Printable.line(
                    "Judged against KubeBlocks "
                        + most.getKey()
                        + groups.stream()
                            .skip(1)
                            .map(
                                group ->
                                    "; against "
                                        + group.getKey()
                                        + ": "
                                        + String.join(", ", group.getValue()))
                            .collect(Collectors.joining())
                        + "."));
  }

  static String summary(LintReport report) {
    String found =
        Stream.of(Severity.ERROR, Severity.WARNING, Severity.NOTE)
            .filter(severity -> report.count(severity) > 0)
            .map(severity -> count(report.count(severity), severity.toString()))
            .collect(Collectors.joining(", "));
    LintReport.Filtering filtering = report.filtering();
    List<String> sentences = new ArrayList<>();
    if (report.objects() > 0 || (report.failures().isEmpty() && !found.isEmpty())) {
      sentences.add(
          "Checked %s%s: %s."
              .formatted(
                  count(report.objects(), "object"),
                  report.charts() > 0 ? " in " + count(report.charts(), "chart") : "",
                  found.isEmpty() ? "no findings" : found));
    } else if (report.failures().isEmpty()) {
      sentences.add("The change affects no addon.");
    }
    String hidden =
        Stream.of(
                filtering.baselined() + " in the baseline",
                filtering.old() + " not new",
                filtering.waived() + " waived")
            .filter(part -> !part.startsWith("0"))
            .collect(Collectors.joining(", "));
    if (!hidden.isEmpty()) {
      sentences.add("Not shown: " + hidden + ".");
    }
    if (filtering.unaffected() > 0) {
      sentences.add("Skipped " + count(filtering.unaffected(), "unaffected chart") + ".");
    }
    if (!report.skipped().isEmpty()) {
      sentences.add(
          "Skipped " + count(report.skipped().size(), "input") + " with nothing to check.");
    }
    if (!report.failures().isEmpty()) {
      sentences.add("Could not check " + count(report.failures().size(), "input") + ".");
    }
    return String.join(" ", sentences);
  }

  /** Keeps a line of a job's log from being taken for a command to the CI runner. */
  static String inert(String line) {
    return line.replaceFirst("^(\\s*)::", "$1:\\\\u003a").replace("##[", "##\\u005b");
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
