package io.kbguard.cluster.validate;

import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Printable;
import io.kbguard.rules.Severity;
import io.kbguard.rules.waiver.AnnotatedWaiver;
import io.kbguard.rules.waiver.WaiverRule;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts findings into the words of a denial and of warnings. */
final class ResponseBuilder {
  // The API server cuts every warning short once all of them pass 4096 characters.
  private static final int MAX_WARNINGS = 10;
  private static final int LONGEST_WARNING = 380;
  private static final List<String> BUILT_IN = Checker.ruleIds();

  private final RuleModes modes;
  private final List<String> warnings = new ArrayList<>();

  private final LocalDate today;
  private final Set<String> waived = new TreeSet<>();

  ResponseBuilder(RuleModes modes, LocalDate today) {
    this.today = today;
    this.modes = modes;
  }

  void remark(String text) {
    warnings.add(clipped("kbguard: " + text));
  }

  /**
   * {@code before} gives the findings of what is being replaced; it is only asked to deny. {@code
   * disclosed} gives a finding as the requester may see it.
   */
  AdmissionResponse build(
      List<Finding> findings, Supplier<Stream<Finding>> before, UnaryOperator<Finding> disclosed) {
    if (findings.isEmpty() && warnings.isEmpty()) {
      return AdmissionResponse.ALLOWED;
    }
    List<Finding> shown =
        findings.stream()
            .filter(finding -> modes.of(finding.rule()) != Mode.OFF && !waive(finding, disclosed))
            .sorted(Comparator.comparing(Finding::severity).reversed())
            .toList();
    Set<String> inherited =
        shown.stream().anyMatch(this::wouldDeny)
            ? before
                .get()
                .filter(finding -> finding.severity() == Severity.ERROR)
                .map(ResponseBuilder::identity)
                .collect(Collectors.toSet())
            : Set.of();
    List<Finding> denying = new ArrayList<>();
    for (Finding whole : shown) {
      Finding finding = disclosed.apply(whole);
      if (wouldDeny(finding) && !inherited.contains(identity(whole))) {
        denying.add(finding);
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
    Optional<String> denial =
        denying.stream().map(ResponseBuilder::denial).distinct().reduce((a, b) -> a + "\n" + b);
    Stream<String> rules = (denying.isEmpty() ? shown : denying).stream().map(Finding::rule);
    Map<String, String> tags = new HashMap<>();
    tags.put("rule", rules.distinct().sorted().collect(Collectors.joining(",")));
    tags.put("waived", String.join(",", waived));
    tags.values().removeIf(String::isEmpty);
    return new AdmissionResponse(denial, distinct, List.of(), false, Map.copyOf(tags));
  }

  /** A waiver that has expired still holds here: a date must not break a cluster's upgrades. */
  private boolean waive(Finding finding, UnaryOperator<Finding> disclosed) {
    List<AnnotatedWaiver> waivers = AnnotatedWaiver.of(finding);
    if (waivers.isEmpty()) {
      return false;
    }
    waived.add(finding.rule());
    if (modes.of(WaiverRule.ID) != Mode.OFF
        && disclosed.apply(finding).subject().equals(finding.subject())) {
      AnnotatedWaiver.expiry(finding, waivers, today)
          .map(
              text ->
                  "kbguard warning [%s] %s: %s".formatted(WaiverRule.ID, subject(finding), text))
          .ifPresent(text -> warnings.add(clipped(text)));
    }
    return true;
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
        "[%s] %s: %s%s. Help: %s%s"
            .formatted(
                finding.rule(),
                subject(finding),
                finding.message(),
                finding.effect().isEmpty() ? "" : ". Effect: " + finding.effect(),
                finding.help(),
                BUILT_IN.contains(finding.rule())
                    ? " (see: kbguard explain " + finding.rule() + ")"
                    : ""));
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
