package io.kbguard.cli.lsp;

import io.kbguard.cli.lint.RulePage;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.editor.Cursor;
import io.kbguard.linter.editor.Navigation;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.rules.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.lsp4j.Hover;
import org.eclipse.lsp4j.MarkupContent;
import org.eclipse.lsp4j.MarkupKind;
import org.eclipse.lsp4j.Range;

/** Says where the variable under the cursor comes from, and explains the findings there. */
final class Hovers {
  private Hovers() {}

  static Optional<Hover> at(CheckedText checked, Cursor cursor) {
    List<String> parts = new ArrayList<>();
    checked
        .analysis()
        .ifPresent(
            analysis -> {
              List<Navigation.Origin> origins = new Navigation(analysis).origins(cursor);
              if (!origins.isEmpty()) {
                parts.add(describe(origins, analysis.project()));
              }
              checked.findingsIn(cursor.file()).stream()
                  .filter(finding -> covers(LspDiagnostics.range(finding.location()), cursor))
                  .map(Diagnostic::rule)
                  .distinct()
                  .forEach(
                      rule ->
                          parts.add(RulePage.of(rule, analysis.options().customRules()).text()));
            });
    return Optional.of(String.join("\n\n---\n\n", parts))
        .filter(text -> !text.isEmpty())
        .map(text -> new Hover(new MarkupContent(MarkupKind.MARKDOWN, text)));
  }

  private static boolean covers(Range range, Cursor cursor) {
    return range.getStart().getLine() == cursor.line() - 1
        && range.getStart().getCharacter() <= cursor.offset()
        && cursor.offset() <= range.getEnd().getCharacter();
  }

  /** The user's text stands in an indented block, where Markdown leaves it as it is. */
  private static String describe(List<Navigation.Origin> origins, Project project) {
    StringBuilder text = new StringBuilder("`" + origins.get(0).variable() + "`");
    for (Navigation.Origin origin : origins) {
      text.append("\n\n").append(Printable.line(origin.description()));
      origin
          .declaration()
          .map(
              at ->
                  "%s:%d: %s"
                      .formatted(
                          project.relative(at.file().path()),
                          at.line(),
                          at.file().line(at.line()).strip()))
          .ifPresent(line -> text.append("\n\n    ").append(Printable.line(line)));
    }
    return text.toString();
  }
}
