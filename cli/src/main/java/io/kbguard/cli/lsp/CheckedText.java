package io.kbguard.cli.lsp;

import io.kbguard.linter.Analysis;
import io.kbguard.linter.editor.LocatedFailure;
import io.kbguard.linter.editor.RealPaths;
import io.kbguard.linter.report.Diagnostic;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The outcome of one check, with the text that it saw.
 *
 * @param analysis empty if the run could not start
 */
record CheckedText(
    OpenDocuments documents, Optional<Analysis> analysis, List<LocatedFailure> failures) {
  List<Diagnostic> findings() {
    return analysis.map(each -> each.report().diagnostics()).orElse(List.of());
  }

  List<Diagnostic> findingsIn(Path file) {
    return findings().stream()
        .filter(each -> RealPaths.of(each.location().path()).equals(file))
        .toList();
  }

  /** Whether a file lies in the chart, or in one that it depends on. */
  boolean hasRead(Path file) {
    return analysis.stream()
        .flatMap(each -> each.checked().results().keySet().stream())
        .flatMap(addon -> addon.locations().stream())
        .anyMatch(location -> file.startsWith(RealPaths.of(location)));
  }
}
