package io.kbguard.linter;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.shape.ImmutableChange;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One pass over the inputs: all of them, or those that a change affects. */
final class Run {
  private static final Pattern PRE_RELEASE = Pattern.compile("(?:^|-)v?\\d+\\.\\d+\\.\\d+-");

  private final Setup setup;
  private final Project project;
  private final Linter.Progress progress;
  private final Checker checker;
  private final List<Part> checked = new ArrayList<>();
  private final List<Part> unaffected = new ArrayList<>();
  private final List<Report.Entry> entries = new ArrayList<>();
  private final List<Report.Entry> earlierEntries = new ArrayList<>();
  private final List<Report.Failure> failures = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();
  private int waived;

  Run(Setup setup, Project project, Linter.Progress progress) {
    this.setup = setup;
    this.project = project;
    this.progress = progress;
    this.checker = new Checker(setup.schemas(), List.copyOf(setup.customRules()));
  }

  Run over(List<String> paths, InputStream standardInput, Optional<Earlier> earlier) {
    Loader loader = new Loader(paths, standardInput, project, setup);
    List<Part> parts = loader.parts();
    Change change = new Change(parts, earlier, setup.cache(), progress);
    parts.forEach(part -> (change.affects(part) ? checked : unaffected).add(part));
    failures.addAll(loader.failures(checked));
    for (int i = 0; i < checked.size(); i++) {
      Part part = checked.get(i);
      progress.at(i, checked.size(), "checking " + part.name());
      try {
        check(part, change, earlier);
      } catch (RuntimeException | StackOverflowError e) {
        String where =
            Stream.of(e.getStackTrace())
                .limit(5)
                .map(frame -> "\nat " + frame)
                .collect(Collectors.joining());
        failures.add(
            new Report.Failure(part.path(), "internal error; please report it: " + e + where));
      }
    }
    return this;
  }

  private void check(Part part, Change change, Optional<Earlier> earlier) {
    Inspection inspection = new Inspection(part, project, setup);
    List<Report.Entry> found =
        inspection.run(
            checker,
            change.neighbours(part),
            unit -> earlier.map(then -> then.replacedBy(unit, part, project)).orElse(List.of()));
    waived += inspection.waived();
    Optional<Part> old = earlier.flatMap(then -> then.versionOf(part));
    for (Report.Entry entry : found) {
      boolean unreleased =
          entry.finding().rule().equals(ImmutableChange.ID)
              && isPreRelease(entry.finding().subject(), part, old);
      entries.add(unreleased ? entry.withSeverity(Severity.WARNING) : entry);
    }
    if (old.isPresent() && !found.isEmpty()) {
      earlierEntries.addAll(
          new Inspection(old.get(), earlier.orElseThrow().project(), setup)
              .run(checker, change.earlierNeighbours(part), unit -> List.of()));
    }
    if (earlier.filter(then -> then.wasBroken(part)).isPresent()) {
      remarks.add(part.path() + " did not render before the change, so it was not compared.");
    }
  }

  private static boolean isPreRelease(Resource definition, Part part, Optional<Part> old) {
    Stream<String> versions =
        part.isChart()
            ? Stream.concat(Stream.of(part), old.stream()).map(Part::version)
            : Stream.of(definition.node().get("metadata", "labels", "helm.sh/chart").text());
    return versions.anyMatch(PRE_RELEASE.asPredicate());
  }

  List<Part> checked() {
    return checked;
  }

  List<Part> unaffected() {
    return unaffected;
  }

  /** Returns the findings that are not waived. */
  List<Report.Entry> entries() {
    return entries;
  }

  /** Returns what the checked parts had before the change. */
  List<Identity> earlierFindings() {
    return earlierEntries.stream().map(Report.Entry::identity).toList();
  }

  List<Report.Failure> failures() {
    return failures;
  }

  /** Reports some of the findings, and counts those that were left out. */
  Report report(
      List<Report.Entry> shown,
      Optional<Severity> failOn,
      int baselined,
      int old,
      List<String> moreRemarks) {
    int charts = 0;
    int objects = 0;
    for (Part part : checked) {
      // Each set of values renders much the same objects again.
      IntStream sizes =
          part.units().stream()
              .mapToInt(
                  unit -> (int) unit.resources().stream().filter(Resource::isCheckable).count());
      int checkable = part.isChart() ? sizes.max().orElse(0) : sizes.sum();
      charts += checkable > 0 && part.isChart() ? 1 : 0;
      objects += checkable;
    }
    return new Report(
        shown,
        failures,
        charts,
        objects,
        new Report.Gating(
            project.root(),
            failOn,
            waived,
            baselined,
            old,
            (int) unaffected.stream().filter(Part::isChart).count(),
            Stream.concat(remarks.stream(), moreRemarks.stream()).toList()));
  }
}
