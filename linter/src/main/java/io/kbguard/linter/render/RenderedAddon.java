package io.kbguard.linter.render;

import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.model.Resource;
import java.util.List;

/**
 * The objects of an addon.
 *
 * @param sets one for each of a chart's sets of values that renders, or the groups of manifests
 * @param failures one for each set of values that does not render
 * @param ownFiles the text files that are its own, and no dependency's
 */
public record RenderedAddon(
    List<ManifestSet> sets,
    DefinitionIndex index,
    List<LintReport.Failure> failures,
    List<SourceFile> ownFiles) {
  public List<Resource> resources() {
    return sets.stream().flatMap(set -> set.resources().stream()).toList();
  }
}
