package io.kbguard.linter;

import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.filter.FindingFilter;
import io.kbguard.linter.fix.Edits;
import io.kbguard.linter.git.BaseCommit;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.RenderedAddon;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.structure.ImmutableChange;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the findings' fixes, for {@code --fix} and {@code --diff}. */
public final class Fixer {
  /**
   * What the edits come to.
   *
   * @param report that of the files as they are left
   * @param diff the edits as a unified diff, with paths from the project's root
   */
  public record FixResult(LintReport report, String diff) {}

  // A line takes one edit in a round, and a line of JSON may need many.
  private static final int MOST_ROUNDS = 500;

  private final Linter linter;
  private final boolean unsafeToo;

  /** {@code unsafeToo} adds the fixes that a person should review. */
  public Fixer(Linter linter, boolean unsafeToo) {
    this.linter = linter;
    this.unsafeToo = unsafeToo;
  }

  /** Works out the edits, in memory and until there is none left, and may write them. */
  public FixResult fix(boolean writing) throws InputException {
    Project project = linter.project();
    FindingFilter filter = new FindingFilter(linter.request(), project, linter.baseline());
    Optional<BaseCommit> base = linter.baseCommit();
    CheckedInputs first = linter.check(project, InputStream.nullInputStream(), base);
    Edits edits = new Edits(project);
    CheckedInputs last = first;
    // One edit can uncover the next, as a corrected key does for the values below it.
    for (int round = 1; edits.makeFor(wanted(filter.report(last, List.of()))); round++) {
      if (round > MOST_ROUNDS) {
        throw new InputException(project.root(), "nothing was fixed, since the fixes do not end");
      }
      Project edited =
          new Project(project.root(), project.boundary().with(edits.contents()), project.config());
      last = linter.check(edited, InputStream.nullInputStream(), base);
      if (last.failures().size() > first.failures().size()) {
        LintReport.Failure broken =
            last.failures().stream()
                .filter(failure -> !first.failures().contains(failure))
                .findFirst()
                .orElse(last.failures().get(0));
        throw new InputException(
            project.root(),
            "nothing was fixed, since %s would no longer load: %s"
                .formatted(broken.path(), broken.message()));
      }
    }
    // A chart that is not kept in memory is read again, so this must come before any is written.
    List<String> advice = newVersions(first, last);
    List<String> remarks = new ArrayList<>();
    if (writing) {
      edits.write().forEach(file -> remarks.add("Fixed " + file + "."));
    }
    edits
        .inOtherEncodings()
        .forEach(file -> remarks.add("Did not fix " + file + ", since it is not in UTF-8."));
    remarks.addAll(advice);
    return new FixResult(filter.report(writing ? last : first, remarks), edits.diff());
  }

  private List<Diagnostic> wanted(LintReport report) {
    return report.diagnostics().stream()
        .filter(each -> each.fix().filter(fix -> fix.isSafe() || unsafeToo).isPresent())
        .toList();
  }

  private static List<String> newVersions(CheckedInputs before, CheckedInputs after) {
    List<String> advice = new ArrayList<>();
    for (AddonSource addon : after.results().keySet()) {
      List<String> names =
          before.results().keySet().stream()
              .filter(old -> old.place().equals(addon.place()) && !old.hasSameInputs(addon))
              .flatMap(
                  old ->
                      changedDefinitions(
                          before.renderer().render(old), after.renderer().render(addon)))
              .distinct()
              .toList();
      if (!names.isEmpty()) {
        advice.add(
            "The fix changes the spec of %s. If that is installed anywhere, %s."
                .formatted(
                    NameHints.quoted(names),
                    addon.isChart()
                        ? "%s needs a version after %s".formatted(addon.path(), addon.version())
                        : "it needs a new name"));
      }
    }
    return advice;
  }

  /** Edits add and remove no object, so the two lists are in step. */
  private static Stream<String> changedDefinitions(RenderedAddon old, RenderedAddon edited) {
    List<Resource> was = old.resources();
    List<Resource> is = edited.resources();
    return IntStream.range(0, Math.min(was.size(), is.size()))
        .filter(
            i ->
                !ImmutableChange.changes(was.get(i), is.get(i), edited.sets().get(0).target())
                    .isEmpty())
        .mapToObj(i -> is.get(i).name());
  }
}
