package io.kbguard.linter;

import io.kbguard.linter.check.CheckedInputs;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.filter.Baseline;
import io.kbguard.linter.filter.FindingFilter;
import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.report.LintReport;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Brings the baseline up to date for what is checked, and keeps its other entries. */
public final class BaselineUpdater {
  private final Linter linter;

  public BaselineUpdater(Linter linter) {
    this.linter = linter;
  }

  /** {@code adding} says whether new findings go in, or stale entries only go out. */
  public LintReport update(InputStream standardInput, boolean adding) throws InputException {
    Project project = linter.project();
    Path file = linter.request().baseline().orElseThrow();
    Baseline old = adding && !Files.exists(file) ? Baseline.EMPTY : linter.baseline();
    FindingFilter filter = new FindingFilter(linter.request(), project, old);
    CheckedInputs checked = linter.check(project, standardInput, Optional.empty());
    if (!checked.failures().isEmpty()) {
      return filter.report(
          checked, List.of("The baseline is unchanged, since not all could be checked."));
    }
    List<FindingIdentity> stale = filter.staleEntries(checked);
    List<FindingIdentity> added = adding ? filter.missingEntries(checked) : List.of();
    List<FindingIdentity> findings = new ArrayList<>(filter.upgradedEntries(checked));
    stale.forEach(findings::remove);
    findings.addAll(added);
    Baseline.write(findings, file, project.boundary());
    String done =
        "Wrote %s: %d added, %d removed."
            .formatted(FileBoundary.shown(file), added.size(), stale.size());
    return new FindingFilter(linter.request(), project, linter.baseline())
        .report(checked, List.of(done));
  }
}
