package io.kbguard.linter.report;

import io.kbguard.linter.Report;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Names;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The wording that several formats share. Users' text in it is on one line and printable. */
final class Words {
  private Words() {}

  /** Returns a finding in full, a fact to a line. */
  static List<String> details(Report.Entry entry) {
    Finding finding = entry.finding();
    List<String> lines = new ArrayList<>(List.of(finding.message()));
    subject(entry).ifPresent(subject -> lines.add("In: " + subject));
    if (!finding.chain().isEmpty()) {
      lines.add("Cycle: " + String.join("; ", finding.chain()));
    }
    lines.add("Effect: " + finding.effect());
    lines.add("Help: " + finding.help());
    return lines.stream().map(Printable::line).toList();
  }

  /** Names the objects and the values, if the finding is about an object. */
  static Optional<String> subject(Report.Entry entry) {
    Resource subject = entry.finding().subject();
    String others = entry.alsoIn().isEmpty() ? "" : " and " + entry.alsoIn().size() + " more";
    String values =
        entry.valueSets().isEmpty() ? "" : ", with the values " + Names.quoted(entry.valueSets());
    return subject.node().isPresent()
        ? Optional.of(Printable.line(subject.kindName() + " " + subject.name() + others + values))
        : Optional.empty();
  }

  static String failure(Report.Failure failure) {
    return Printable.line("could not check " + failure.path() + ": " + failure.message());
  }

  static String summary(Report report) {
    String found =
        Stream.of(Severity.ERROR, Severity.WARNING, Severity.NOTE)
            .filter(severity -> report.count(severity) > 0)
            .map(severity -> count(report.count(severity), severity.toString()))
            .collect(Collectors.joining(", "));
    Report.Gating gating = report.gating();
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
                gating.baselined() + " in the baseline",
                gating.old() + " not new",
                gating.waived() + " waived")
            .filter(part -> !part.startsWith("0"))
            .collect(Collectors.joining(", "));
    if (!hidden.isEmpty()) {
      sentences.add("Not shown: " + hidden + ".");
    }
    if (gating.unaffected() > 0) {
      sentences.add("Skipped " + count(gating.unaffected(), "unaffected chart") + ".");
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
