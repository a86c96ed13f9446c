package io.kbguard.cli.lsp;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.kbguard.linter.editor.LocatedFailure;
import io.kbguard.linter.editor.RealPaths;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.Snippet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.DiagnosticSeverity;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;
import org.jspecify.annotations.Nullable;

/** Findings and failures in the protocol's terms. Its columns count UTF-16 units, as Java does. */
final class LspDiagnostics {
  private static final String SOURCE = "kbguard";
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private LspDiagnostics() {}

  /** Returns them by the real path of their file. */
  static ListMultimap<Path, Diagnostic> of(CheckedText checked) {
    ListMultimap<Path, Diagnostic> all = LinkedListMultimap.create();
    checked.findings().forEach(each -> all.put(RealPaths.of(each.location().path()), of(each)));
    for (LocatedFailure failure : checked.failures()) {
      Path file = RealPaths.of(failure.file());
      Range range = wholeLine(failure.line(), checked.documents().byFile().get(file));
      // Each set of values meets the same fault.
      if (all.get(file).stream()
          .noneMatch(each -> each.getRange().equals(range) && isFailure(each))) {
        all.put(
            file,
            new Diagnostic(
                range,
                failure.message(),
                DiagnosticSeverity.Error,
                SOURCE,
                LintReport.COULD_NOT_CHECK));
      }
    }
    return all;
  }

  private static boolean isFailure(Diagnostic diagnostic) {
    return diagnostic.getCode().getLeft().equals(LintReport.COULD_NOT_CHECK);
  }

  static Diagnostic of(io.kbguard.linter.report.Diagnostic finding) {
    List<String> lines = new ArrayList<>(List.of(finding.message()));
    for (int i = 0; i < finding.chain().size(); i++) {
      lines.add((i + 1) + ". " + finding.chain().get(i));
    }
    if (!finding.valueSets().isEmpty()) {
      lines.add("values: " + String.join(", ", finding.valueSets()));
    }
    if (!finding.effect().isEmpty()) {
      lines.add("effect: " + finding.effect());
    }
    if (!finding.help().isEmpty()) {
      lines.add("help: " + finding.help());
    }
    DiagnosticSeverity severity =
        switch (finding.severity()) {
          case ERROR -> DiagnosticSeverity.Error;
          case WARNING -> DiagnosticSeverity.Warning;
          case NOTE -> DiagnosticSeverity.Information;
        };
    return new Diagnostic(
        range(finding.location()), String.join("\n", lines), severity, SOURCE, finding.rule());
  }

  static Range range(Snippet at) {
    // An editor does not count the mark as a character.
    int start = Math.max(0, at.column() - (at.text().startsWith(BYTE_ORDER_MARK) ? 2 : 1));
    int line = Math.max(0, at.line() - 1);
    return new Range(new Position(line, start), new Position(line, start + at.length()));
  }

  private static Range wholeLine(int number, @Nullable OpenDocument document) {
    int line = Math.max(0, number - 1);
    if (document == null) {
      return new Range(new Position(line, 0), new Position(line, 0));
    }
    List<String> lines = document.text().lines().toList();
    line = Math.max(0, Math.min(line, lines.size() - 1));
    String text = lines.isEmpty() ? "" : lines.get(line);
    int indent = text.length() - text.stripLeading().length();
    return new Range(new Position(line, indent), new Position(line, text.length()));
  }
}
