package io.kbguard.linter;

import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.filter.FindingFilter;
import io.kbguard.linter.fix.Edits;
import io.kbguard.linter.git.BaseCommit;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.RenderedAddon;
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

/** Makes the edits that are certainly right, for {@code --fix} and {@code --diff}. */
public final class Fixer {
  /**
   * What the edits come to.
   *
   * @param report that of the files as they are left
   * @param diff the edits as a unified diff, with paths from the project's root
   */
  public record FixResult(LintReport report, String diff) {}

  private final Linter linter;

  public Fixer(Linter linter) {
    this.linter = linter;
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
    while (edits.makeFor(filter.report(last, List.of()).diagnostics())) {
      Project edited =
          new Project(project.root(), project.boundary().with(edits.contents()), project.config());
      last = linter.check(edited, InputStream.nullInputStream(), base);
      if (last.failures().size() > first.failures().size()) {
        throw new InputException(
            project.root(), "nothing was fixed, since an input would no longer load");
      }
    }
    List<String> remarks = new ArrayList<>();
    if (writing) {
      edits.write().forEach(file -> remarks.add("Fixed " + file + "."));
    }
    remarks.addAll(newVersions(first, last));
    return new FixResult(filter.report(writing ? last : first, remarks), edits.diff());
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
