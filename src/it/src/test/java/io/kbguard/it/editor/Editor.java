package io.kbguard.it.editor;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.lsp4j.ClientCapabilities;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.CodeActionContext;
import org.eclipse.lsp4j.CodeActionParams;
import org.eclipse.lsp4j.DefinitionParams;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.DidChangeTextDocumentParams;
import org.eclipse.lsp4j.DidCloseTextDocumentParams;
import org.eclipse.lsp4j.DidOpenTextDocumentParams;
import org.eclipse.lsp4j.DidSaveTextDocumentParams;
import org.eclipse.lsp4j.Hover;
import org.eclipse.lsp4j.HoverParams;
import org.eclipse.lsp4j.InitializeParams;
import org.eclipse.lsp4j.InitializedParams;
import org.eclipse.lsp4j.Location;
import org.eclipse.lsp4j.MessageActionItem;
import org.eclipse.lsp4j.MessageParams;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.PublishDiagnosticsParams;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.ShowMessageRequestParams;
import org.eclipse.lsp4j.TextDocumentContentChangeEvent;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.TextDocumentItem;
import org.eclipse.lsp4j.VersionedTextDocumentIdentifier;
import org.eclipse.lsp4j.jsonrpc.Launcher;
import org.eclipse.lsp4j.launch.LSPLauncher;
import org.eclipse.lsp4j.services.LanguageClient;
import org.eclipse.lsp4j.services.LanguageServer;
import org.eclipse.lsp4j.services.TextDocumentService;

/** A client of {@code kbguard lsp}, which holds the text of its open files as an editor does. */
public final class Editor implements LanguageClient, AutoCloseable {
  private static final long PATIENCE = Long.getLong("kbguard.patience", 180);

  private final Process process;
  private final ExecutorService reader = Executors.newSingleThreadExecutor();
  private final LanguageServer server;
  private final Map<Path, String> texts = new HashMap<>();
  private final Map<Path, Integer> versions = new HashMap<>();
  private final Map<Path, PublishDiagnosticsParams> published = new HashMap<>();

  public Editor(String... flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(Tools.KBGUARD.toString(), "lsp"));
    command.addAll(List.of(flags));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    Launcher<LanguageServer> launcher =
        LSPLauncher.createClientLauncher(
            this, process.getInputStream(), process.getOutputStream(), reader, each -> each);
    launcher.startListening();
    server = launcher.getRemoteProxy();
    InitializeParams greeting = new InitializeParams();
    greeting.setCapabilities(new ClientCapabilities());
    answer(server.initialize(greeting));
    server.initialized(new InitializedParams());
  }

  public Process process() {
    return process;
  }

  /** Opens a file, or replaces its text, and does not wait. */
  public void type(Path file, String text) {
    int version = versions.merge(file, 1, Integer::sum);
    if (texts.put(file, text) == null) {
      documents()
          .didOpen(
              new DidOpenTextDocumentParams(new TextDocumentItem(uri(file), "", version, text)));
    } else {
      documents()
          .didChange(
              new DidChangeTextDocumentParams(
                  new VersionedTextDocumentIdentifier(uri(file), version),
                  List.of(new TextDocumentContentChangeEvent(text))));
    }
  }

  /** The same, and returns the findings for that very text. */
  public List<Diagnostic> edit(Path file, String text) {
    type(file, text);
    return awaitMessage(file, message -> versions.get(file).equals(message.getVersion()));
  }

  public List<Diagnostic> open(Path file) {
    return edit(file, Scratch.read(file));
  }

  String text(Path file) {
    return texts.get(file);
  }

  void save(Path file) {
    Scratch.write(file, text(file));
    documents().didSave(new DidSaveTextDocumentParams(id(file)));
  }

  void closeAll() {
    List.copyOf(texts.keySet()).forEach(this::closeFile);
  }

  void closeFile(Path file) {
    texts.remove(file);
    documents().didClose(new DidCloseTextDocumentParams(id(file)));
  }

  List<Diagnostic> awaitFindings(Path file, Predicate<List<Diagnostic>> wanted) {
    return awaitMessage(file, message -> wanted.test(message.getDiagnostics()));
  }

  synchronized boolean hasHeardOf(Path file) {
    return published.containsKey(file);
  }

  private synchronized List<Diagnostic> awaitMessage(
      Path file, Predicate<PublishDiagnosticsParams> wanted) {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE);
    while (!published.containsKey(file) || !wanted.test(published.get(file))) {
      if (System.nanoTime() > end || !process.isAlive()) {
        throw new AssertionError("The last message for " + file + " is " + published.get(file));
      }
      try {
        wait(1000);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    return published.get(file).getDiagnostics();
  }

  /** Returns the text that a range covers. */
  String textAt(Path file, Range range) {
    String text = texts.containsKey(file) ? text(file) : Scratch.read(file);
    return text.substring(offset(text, range.getStart()), offset(text, range.getEnd()));
  }

  String hover(Path file, String fragment) {
    Hover hover = answer(documents().hover(new HoverParams(id(file), within(file, fragment))));
    return hover == null ? "" : hover.getContents().getRight().getValue();
  }

  /** Returns each as its file's name, a colon, and the text of its line. */
  List<String> definitions(Path file, String fragment) {
    return answer(documents().definition(new DefinitionParams(id(file), within(file, fragment))))
        .getLeft()
        .stream()
        .map(this::describe)
        .toList();
  }

  private String describe(Location at) {
    Path file = path(at.getUri());
    List<String> lines = texts.getOrDefault(file, Scratch.read(file)).lines().toList();
    return file.getFileName() + ": " + lines.get(at.getRange().getStart().getLine()).strip();
  }

  /** Returns the actions for the line that holds a fragment, by their titles. */
  Map<String, CodeAction> actions(Path file, String fragment) {
    Position at = within(file, fragment);
    CodeActionParams request =
        new CodeActionParams(id(file), new Range(at, at), new CodeActionContext(List.of()));
    return answer(documents().codeAction(request)).stream()
        .map(each -> each.getRight())
        .collect(Collectors.toMap(CodeAction::getTitle, each -> each));
  }

  /** Makes an action's edits, and returns the findings of the last file that it changes. */
  List<Diagnostic> apply(CodeAction action) {
    List<Diagnostic> findings = List.of();
    for (var change : action.getEdit().getDocumentChanges()) {
      Path file = path(change.getLeft().getTextDocument().getUri());
      String before = texts.getOrDefault(file, Scratch.read(file));
      StringBuilder text = new StringBuilder(before);
      for (var each : Lists.reverse(change.getLeft().getEdits())) {
        Range range = each.getLeft().getRange();
        text.replace(
            offset(before, range.getStart()),
            offset(before, range.getEnd()),
            each.getLeft().getNewText());
      }
      findings = edit(file, text.toString());
    }
    return findings;
  }

  private Position within(Path file, String fragment) {
    assertThat(text(file)).contains(fragment);
    String before = text(file).substring(0, text(file).indexOf(fragment) + 2);
    return new Position(
        (int) before.chars().filter(c -> c == '\n').count(),
        before.length() - before.lastIndexOf('\n') - 1);
  }

  private static int offset(String text, Position at) {
    return Stream.of(text.split("(?<=\n)")).limit(at.getLine()).mapToInt(String::length).sum()
        + at.getCharacter();
  }

  private TextDocumentService documents() {
    return server.getTextDocumentService();
  }

  private static <T> T answer(CompletableFuture<T> request) {
    return request.orTimeout(PATIENCE, TimeUnit.SECONDS).join();
  }

  private static TextDocumentIdentifier id(Path file) {
    return new TextDocumentIdentifier(uri(file));
  }

  private static String uri(Path file) {
    return file.toUri().toString();
  }

  private static Path path(String uri) {
    return Path.of(URI.create(uri));
  }

  /** Ends the server as the protocol says, and requires that it exits with 0. */
  @Override
  public void close() {
    try {
      answer(server.shutdown());
      server.exit();
      assertThat(answer(process.onExit()).exitValue()).isZero();
    } finally {
      process.destroyForcibly();
      reader.shutdownNow();
    }
  }

  @Override
  public synchronized void publishDiagnostics(PublishDiagnosticsParams message) {
    published.put(path(message.getUri()), message);
    notifyAll();
  }

  @Override
  public void telemetryEvent(Object event) {}

  @Override
  public void showMessage(MessageParams message) {}

  @Override
  public void logMessage(MessageParams message) {}

  @Override
  public CompletableFuture<MessageActionItem> showMessageRequest(ShowMessageRequestParams request) {
    return new CompletableFuture<>();
  }
}
