package io.kbguard.cli.lsp;

import com.google.common.collect.Multimaps;
import io.kbguard.linter.Analysis;
import io.kbguard.linter.InputException;
import io.kbguard.linter.editor.LineEdit;
import io.kbguard.linter.editor.WaiverEdits;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.rules.Fix;
import io.kbguard.rules.waiver.WaiverRule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.CodeActionKind;
import org.eclipse.lsp4j.CodeActionParams;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.ResourceOperation;
import org.eclipse.lsp4j.SnippetTextEdit;
import org.eclipse.lsp4j.TextDocumentEdit;
import org.eclipse.lsp4j.TextEdit;
import org.eclipse.lsp4j.VersionedTextDocumentIdentifier;
import org.eclipse.lsp4j.WorkspaceEdit;
import org.eclipse.lsp4j.jsonrpc.ResponseErrorException;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.lsp4j.jsonrpc.messages.ResponseError;
import org.eclipse.lsp4j.jsonrpc.messages.ResponseErrorCode;

/** The fixes and the waivers that the editor offers for some lines of a file. */
final class CodeActions {
  static final String FIX_ALL = CodeActionKind.SourceFixAll + ".kbguard";

  private final CheckedText checked;
  private final Analysis analysis;
  private final List<CodeAction> actions = new ArrayList<>();

  private CodeActions(CheckedText checked, Analysis analysis) {
    this.checked = checked;
    this.analysis = analysis;
  }

  static List<CodeAction> of(CheckedText checked, Path file, CodeActionParams request) {
    if (checked.analysis().isEmpty()) {
      return List.of();
    }
    CodeActions offer = new CodeActions(checked, checked.analysis().get());
    try {
      offer.addAll(checked.findingsIn(file), request.getRange());
    } catch (InputException e) {
      throw new ResponseErrorException(
          new ResponseError(
              ResponseErrorCode.RequestFailed, e.path() + ": " + e.getMessage(), null));
    }
    List<String> kinds = request.getContext().getOnly();
    return offer.actions.stream()
        .filter(
            action ->
                kinds == null || kinds.stream().anyMatch(kind -> action.getKind().startsWith(kind)))
        .toList();
  }

  private void addAll(List<Diagnostic> findings, Range range) throws InputException {
    for (Diagnostic finding : findings) {
      int line = finding.location().line() - 1;
      if (line >= range.getStart().getLine() && line <= range.getEnd().getLine()) {
        addFix(finding);
        addWaivers(finding);
      }
    }
    List<Diagnostic> certain =
        findings.stream().filter(each -> each.fix().filter(Fix::isSafe).isPresent()).toList();
    add(
        "Make all of kbguard's certain fixes",
        FIX_ALL,
        LineEdit.ofFixes(certain, analysis.project()));
  }

  private void addFix(Diagnostic finding) throws InputException {
    if (finding.fix().isPresent()) {
      Fix fix = finding.fix().get();
      String title = StringUtils.capitalize(fix.title()) + (fix.isSafe() ? "" : " (review it)");
      addFor(finding, title, LineEdit.ofFixes(List.of(finding), analysis.project()))
          .ifPresent(action -> action.setIsPreferred(fix.isSafe()));
    }
  }

  private void addWaivers(Diagnostic finding) throws InputException {
    // A finding about a waiver or the baseline has no object, and cannot be waived.
    if (finding.kind().isEmpty() || finding.rule().equals(WaiverRule.ID)) {
      return;
    }
    WaiverEdits edits = new WaiverEdits(analysis, finding);
    String waive = "Waive " + finding.rule();
    if (!analysis.isDeniedAtAdmission(finding)) {
      addFor(finding, waive + " on this line", edits.comment().stream().toList());
    }
    addFor(finding, waive + " for this " + finding.kind(), edits.annotation().stream().toList());
  }

  private Optional<CodeAction> addFor(Diagnostic finding, String title, List<LineEdit> edits) {
    Optional<CodeAction> action = add(title, CodeActionKind.QuickFix, edits);
    action.ifPresent(added -> added.setDiagnostics(List.of(LspDiagnostics.of(finding))));
    return action;
  }

  /** The edit names each file's version, so that the editor refuses it for any other text. */
  private Optional<CodeAction> add(String title, String kind, List<LineEdit> edits) {
    if (edits.isEmpty()) {
      return Optional.empty();
    }
    OpenDocuments documents = checked.documents();
    List<Either<TextDocumentEdit, ResourceOperation>> changes = new ArrayList<>();
    Multimaps.index(edits, LineEdit::file)
        .asMap()
        .forEach(
            (file, own) ->
                changes.add(
                    Either.forLeft(
                        new TextDocumentEdit(
                            new VersionedTextDocumentIdentifier(
                                documents.uriOf(file), documents.versionOf(file)),
                            own.stream().map(CodeActions::textEdit).toList()))));
    CodeAction action = new CodeAction(title);
    action.setKind(kind);
    action.setEdit(new WorkspaceEdit(changes));
    actions.add(action);
    return Optional.of(action);
  }

  private static Either<TextEdit, SnippetTextEdit> textEdit(LineEdit edit) {
    return Either.forLeft(
        new TextEdit(
            new Range(new Position(edit.start(), 0), new Position(edit.end(), 0)), edit.text()));
  }
}
