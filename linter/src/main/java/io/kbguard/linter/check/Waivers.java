package io.kbguard.linter.check;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.kbguard.linter.LintOptions;
import io.kbguard.linter.config.Config;
import io.kbguard.linter.config.RuleFiles;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.render.RenderedAddon;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.Finding;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.structure.ImmutableChange;
import io.kbguard.rules.waiver.AnnotatedWaiver;
import io.kbguard.rules.waiver.FindingWaiver;
import io.kbguard.rules.waiver.WaiverRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The waivers of one addon, and what became of each. */
final class Waivers {
  private static final Pattern COMMENT =
      Pattern.compile(
          "(?i)(?:#|/\\*)\\s*+(kbguard: ?(?:waive\\w*|ignore\\S*|disable\\S*))(.*?)(?:\\*/.*)?$");
  private static final Pattern ONLY_A_COMMENT = Pattern.compile("\\s*+(?:#.*|\\{\\{-?\\s*/\\*.*)?");

  /** A waiver where it stands. One in a comment covers a {@code line}; one in an annotation, 0. */
  private record LocatedWaiver(FindingWaiver waiver, Location at, int line) {
    List<Object> key() {
      return List.of(waiver, at.file().path(), at.line());
    }
  }

  /** A finding about a waiver. */
  record WaiverProblem(Finding finding, Location at) {}

  private final LintOptions options;
  private final Predicate<String> enforced;
  // By their file, and then by the line that they cover.
  private final Map<String, ListMultimap<Integer, LocatedWaiver>> comments = new HashMap<>();
  private final Set<List<Object>> used = new HashSet<>();
  private final List<WaiverProblem> problems = new ArrayList<>();
  private boolean askedTheDate;

  Waivers(LintOptions options, Config config) {
    this.options = options;
    this.enforced = options.enforcedUnder(config);
  }

  /** Whether a waiver that is in force covers a finding. */
  boolean waive(Finding finding, Location at, ManifestSet set) {
    List<LocatedWaiver> annotated = written(AnnotatedWaiver.of(finding), set);
    List<LocatedWaiver> all = new ArrayList<>(annotated);
    ListMultimap<Integer, LocatedWaiver> inFile = commentsIn(at.file());
    if (!inFile.isEmpty()) {
      inFile.get(firstLineOfCommand(at.file(), at.line())).stream()
          .filter(each -> each.waiver().names(finding))
          .forEach(all::add);
    }
    all.forEach(each -> used.add(each.key()));
    Optional<LocatedWaiver> valid =
        all.stream().filter(each -> !hasExpired(each.waiver())).findFirst();
    if (valid.isPresent() && annotated.isEmpty() && isDenied(finding)) {
      report(
          valid.get().at(),
          "this comment waives `" + finding.rule() + "` here, but admission will deny the object",
          "comments do not reach the API server, so the install fails",
          "move it into the object's annotation `" + FindingWaiver.ANNOTATION + "`");
    }
    return valid.isPresent();
  }

  private boolean hasExpired(FindingWaiver waiver) {
    askedTheDate |= waiver.until().isPresent();
    return waiver.hasExpired(options.today());
  }

  boolean haveAskedTheDate() {
    return askedTheDate;
  }

  private boolean isDenied(Finding finding) {
    return finding.severity() == Severity.ERROR
        && enforced.test(finding.rule())
        && finding.subject().kind().filter(ResourceKind::isJudgedAtAdmission).isPresent();
  }

  /**
   * Returns what is wrong with the waivers, once every finding has been offered to them. The {@code
   * undecided} rules might find more in a run with other inputs.
   */
  List<WaiverProblem> problems(RenderedAddon rendered, Set<String> undecided) {
    Map<List<Object>, LocatedWaiver> all = new LinkedHashMap<>();
    rendered.ownFiles().stream()
        .filter(file -> !file.path().endsWith(".md"))
        .flatMap(file -> commentsIn(file).values().stream())
        .forEach(each -> all.put(each.key(), each));
    comments.values().stream()
        .flatMap(inFile -> inFile.values().stream())
        .filter(each -> used.contains(each.key()))
        .forEach(each -> all.put(each.key(), each));
    for (ManifestSet set : rendered.sets()) {
      set.resources().stream()
          .flatMap(resource -> written(AnnotatedWaiver.on(resource), set).stream())
          .forEach(each -> all.put(each.key(), each));
    }
    all.values()
        .forEach(
            each ->
                review(
                    each,
                    rendered.failures().isEmpty() && !undecided.contains(each.waiver().rule())));
    return problems;
  }

  private void review(LocatedWaiver written, boolean allWasChecked) {
    FindingWaiver waiver = written.waiver();
    String subject = "the waiver of `" + waiver.rule() + "`";
    if (used.contains(written.key())) {
      if (hasExpired(waiver)) {
        report(
            written.at(),
            subject + " expired on " + waiver.until().orElseThrow(),
            "it no longer hides the finding",
            "fix the defect, or set a later date");
      }
      return;
    }
    List<String> ids = RuleFiles.idsWith(options.customRules());
    if (allWasChecked && !waiver.rule().equals(ImmutableChange.ID)) {
      report(
          written.at(),
          subject + " matches no finding",
          "it would hide a defect that is made later",
          !ids.contains(waiver.rule())
              ? NameHints.noRule(waiver.rule(), ids)
              : written.line() == 0
                  ? "remove it, or move it to the object that the finding names"
                  : "remove it, or move it above the line that the finding names");
    }
  }

  private static List<LocatedWaiver> written(List<AnnotatedWaiver> waivers, ManifestSet set) {
    return waivers.stream()
        .map(each -> new LocatedWaiver(each.waiver(), set.locate(each.place()), 0))
        .toList();
  }

  private ListMultimap<Integer, LocatedWaiver> commentsIn(SourceFile file) {
    return comments.computeIfAbsent(
        file.path(),
        path ->
            Multimaps.index(
                file.mentions("kbguard:") ? read(file) : List.of(), LocatedWaiver::line));
  }

  private List<LocatedWaiver> read(SourceFile file) {
    List<LocatedWaiver> found = new ArrayList<>();
    int code = 0;
    for (int number = 1; number <= file.lines().size(); number++) {
      Matcher comment = COMMENT.matcher(file.line(number));
      if (!comment.find()) {
        continue;
      }
      Location at =
          new Location(file, number, comment.start(1) + 1, comment.end(2) - comment.start(1));
      code = codeFrom(file, Math.max(code, number));
      try {
        if (!comment.group(1).replace(" ", "").equalsIgnoreCase(FindingWaiver.MARK)) {
          throw new FormatException("it starts with `" + comment.group(1) + "`");
        }
        found.add(
            new LocatedWaiver(
                FindingWaiver.parse(comment.group(2)), at, firstLineOfCommand(file, code)));
      } catch (FormatException e) {
        report(
            at,
            "this waiver is not valid: " + e.getMessage(),
            "it waives nothing",
            "write `" + FindingWaiver.MARK + " " + FindingWaiver.SYNTAX + "`");
      }
    }
    return found;
  }

  /** A comment covers the line that it ends, or else the next one that is not a comment. */
  private static int codeFrom(SourceFile file, int comment) {
    int line = comment;
    while (line < file.lines().size() && ONLY_A_COMMENT.matcher(file.line(line)).matches()) {
      line++;
    }
    return line;
  }

  /**
   * Lines that end in a backslash count as one with the next, since no comment can stand in them.
   */
  private static int firstLineOfCommand(SourceFile file, int line) {
    int first = line;
    while (file.line(first - 1).endsWith("\\")
        && !ONLY_A_COMMENT.matcher(file.line(first - 1)).matches()) {
      first--;
    }
    return first;
  }

  private void report(Location at, String message, String effect, String help) {
    problems.add(
        new WaiverProblem(
            Finding.ofFile(WaiverRule.ID, Severity.WARNING, message, effect, help), at));
  }
}
