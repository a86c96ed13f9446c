package io.kbguard.cli.lsp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.kbguard.linter.editor.Cursor;
import io.kbguard.linter.editor.Navigation;
import io.kbguard.linter.editor.RealPaths;
import io.kbguard.linter.source.Snippet;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.CodeActionParams;
import org.eclipse.lsp4j.Command;
import org.eclipse.lsp4j.DefinitionParams;
import org.eclipse.lsp4j.DidChangeTextDocumentParams;
import org.eclipse.lsp4j.DidCloseTextDocumentParams;
import org.eclipse.lsp4j.DidOpenTextDocumentParams;
import org.eclipse.lsp4j.DidSaveTextDocumentParams;
import org.eclipse.lsp4j.Hover;
import org.eclipse.lsp4j.HoverParams;
import org.eclipse.lsp4j.Location;
import org.eclipse.lsp4j.LocationLink;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.TextDocumentItem;
import org.eclipse.lsp4j.VersionedTextDocumentIdentifier;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.lsp4j.services.TextDocumentService;
import org.jspecify.annotations.Nullable;

/**
 * Follows the editor's open files, and keeps a session for each chart or manifest among them. All
 * its methods are called by the thread that reads the editor's messages, and none waits.
 */
final class DocumentService implements TextDocumentService, AutoCloseable {
  private final Analyser analyser;
  private final Supplier<DiagnosticPublisher> publisher;
  private final Map<Path, InputSession> sessions = new HashMap<>();
  private OpenDocuments documents = OpenDocuments.NONE;

  DocumentService(Analyser analyser, Supplier<DiagnosticPublisher> publisher) {
    this.analyser = analyser;
    this.publisher = publisher;
  }

  @Override
  public void didOpen(DidOpenTextDocumentParams opened) {
    TextDocumentItem item = opened.getTextDocument();
    OpenDocument.of(item.getUri(), item.getVersion(), item.getText()).ifPresent(this::update);
  }

  @Override
  public void didChange(DidChangeTextDocumentParams change) {
    VersionedTextDocumentIdentifier id = change.getTextDocument();
    change.getContentChanges().stream()
        .reduce((first, last) -> last)
        .flatMap(whole -> OpenDocument.of(id.getUri(), id.getVersion(), whole.getText()))
        .ifPresent(this::update);
  }

  private void update(OpenDocument document) {
    documents = documents.with(document);
    updateSessions(documents);
    // A file outside any chart may hold settings, values or rules for all.
    boolean shared = document.input().isEmpty();
    sessions.values().stream()
        .filter(session -> shared || session.reads(document.file()))
        .forEach(session -> session.check(documents));
  }

  @Override
  public void didClose(DidCloseTextDocumentParams closed) {
    OpenDocuments before = documents;
    documents = documents.without(closed.getTextDocument().getUri());
    checkAll(before);
  }

  @Override
  public void didSave(DidSaveTextDocumentParams saved) {
    checkAll();
  }

  /** Only a chart whose inputs have changed is rendered and judged again. */
  void checkAll() {
    checkAll(documents);
  }

  private void checkAll(OpenDocuments known) {
    updateSessions(known);
    sessions.values().forEach(session -> session.check(documents));
  }

  private Set<Path> inputs() {
    return documents.byFile().values().stream()
        .flatMap(document -> document.input().stream())
        .collect(Collectors.toSet());
  }

  /** {@code known} has the URIs under which the findings of a session that ends were sent. */
  private void updateSessions(OpenDocuments known) {
    Set<Path> inputs = inputs();
    closeSessionsBut(inputs, known);
    for (Path input : List.copyOf(Sets.difference(inputs, sessions.keySet()))) {
      InputSession session = new InputSession(input, analyser, publisher.get()::publish);
      sessions.put(input, session);
      publisher.get().open(session);
    }
  }

  private void closeSessionsBut(Set<Path> inputs, OpenDocuments known) {
    for (Path input : List.copyOf(Sets.difference(sessions.keySet(), inputs))) {
      InputSession session = requireNonNull(sessions.remove(input));
      session.close();
      publisher.get().close(session, known);
    }
  }

  @Override
  public CompletableFuture<List<Either<Command, CodeAction>>> codeAction(CodeActionParams request) {
    return ask(
            request.getTextDocument(),
            (checked, open) -> CodeActions.of(checked, open.file(), request))
        .thenApply(all -> all.stream().map(Either::<Command, CodeAction>forRight).toList());
  }

  @Override
  public CompletableFuture<@Nullable Hover> hover(HoverParams request) {
    return ask(
            request.getTextDocument(),
            (checked, open) ->
                Hovers.at(checked, open.cursorAt(request.getPosition())).stream().toList())
        .thenApply(all -> all.isEmpty() ? null : all.get(0));
  }

  @Override
  public CompletableFuture<Either<List<? extends Location>, List<? extends LocationLink>>>
      definition(DefinitionParams request) {
    return ask(
            request.getTextDocument(),
            (checked, open) -> definitions(checked, open.cursorAt(request.getPosition())))
        .thenApply(Either::forLeft);
  }

  private static List<Location> definitions(CheckedText checked, Cursor cursor) {
    return checked.analysis().stream()
        .flatMap(analysis -> new Navigation(analysis).definitions(cursor).stream())
        .map(
            at ->
                new Location(
                    checked.documents().uriOf(RealPaths.of(at.file().path())),
                    LspDiagnostics.range(Snippet.of(at))))
        .distinct()
        .toList();
  }

  /** Asks each chart that uses a file, as several do with the files of a library chart. */
  private <T> CompletableFuture<List<T>> ask(
      TextDocumentIdentifier id, BiFunction<CheckedText, OpenDocument, List<T>> question) {
    CompletableFuture<List<T>> all = CompletableFuture.completedFuture(List.of());
    Optional<OpenDocument> open = documents.at(id.getUri());
    for (InputSession session : sessions.values()) {
      if (open.isPresent() && session.reads(open.get().file())) {
        all =
            all.thenCombine(
                session.ask(checked -> question.apply(checked, open.get())),
                (some, more) -> Stream.concat(some.stream(), more.stream()).distinct().toList());
      }
    }
    return all;
  }

  @Override
  public void close() {
    sessions.values().forEach(InputSession::close);
  }
}
