package io.kbguard.linter.check;

import io.kbguard.linter.filter.FindingIdentity;
import io.kbguard.linter.load.ObjectCount;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import java.util.List;

/**
 * What checking one addon has come to. It holds no file and no object, so it can be cached.
 *
 * @param targets the versions of KubeBlocks that it was judged against
 * @param diagnostics the findings that are not waived
 * @param failures what stood in the way
 * @param dependsOnDate whether a waiver with a last day has had a say
 */
public record CheckResult(
    ObjectCount count,
    List<String> targets,
    List<Diagnostic> diagnostics,
    int waived,
    List<LintReport.Failure> failures,
    boolean dependsOnDate,
    AtBase atBase) {
  /**
   * What the addon was in the base commit.
   *
   * @param broken whether it was there, but could not be loaded or rendered
   */
  public record AtBase(List<FindingIdentity> findings, boolean broken) {
    static final AtBase ABSENT = new AtBase(List.of(), false);
  }

  static CheckResult failed(LintReport.Failure failure) {
    return new CheckResult(
        ObjectCount.NONE, List.of(), List.of(), 0, List.of(failure), false, AtBase.ABSENT);
  }
}
