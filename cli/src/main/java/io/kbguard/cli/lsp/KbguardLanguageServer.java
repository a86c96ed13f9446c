package io.kbguard.cli.lsp;

import io.kbguard.cli.Version;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.eclipse.lsp4j.CodeActionKind;
import org.eclipse.lsp4j.CodeActionOptions;
import org.eclipse.lsp4j.DidChangeConfigurationParams;
import org.eclipse.lsp4j.DidChangeWatchedFilesCapabilities;
import org.eclipse.lsp4j.DidChangeWatchedFilesParams;
import org.eclipse.lsp4j.DidChangeWatchedFilesRegistrationOptions;
import org.eclipse.lsp4j.FileSystemWatcher;
import org.eclipse.lsp4j.InitializeParams;
import org.eclipse.lsp4j.InitializeResult;
import org.eclipse.lsp4j.InitializedParams;
import org.eclipse.lsp4j.Registration;
import org.eclipse.lsp4j.RegistrationParams;
import org.eclipse.lsp4j.ServerCapabilities;
import org.eclipse.lsp4j.ServerInfo;
import org.eclipse.lsp4j.SetTraceParams;
import org.eclipse.lsp4j.TextDocumentSyncKind;
import org.eclipse.lsp4j.TextDocumentSyncOptions;
import org.eclipse.lsp4j.WorkspaceClientCapabilities;
import org.eclipse.lsp4j.jsonrpc.Launcher;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.lsp4j.launch.LSPLauncher;
import org.eclipse.lsp4j.services.LanguageClient;
import org.eclipse.lsp4j.services.LanguageServer;
import org.eclipse.lsp4j.services.TextDocumentService;
import org.eclipse.lsp4j.services.WorkspaceService;
import org.jspecify.annotations.Nullable;

/** The server's life: what it offers, what it watches, and its end. */
final class KbguardLanguageServer implements LanguageServer, WorkspaceService, AutoCloseable {
  private final DocumentService documents;
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private final CompletableFuture<LanguageClient> client = new CompletableFuture<>();
  private boolean clientWatchesFiles;
  private volatile boolean shutDown;

  KbguardLanguageServer(Analyser analyser) {
    documents = new DocumentService(analyser, client.thenApply(DiagnosticPublisher::new)::join);
  }

  /** Answers a client until it says so or goes away, and returns the exit status. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next task of the reader tells of its end.
  int serve(InputStream in, OutputStream out) {
    ExecutorService reader = Executors.newSingleThreadExecutor();
    try {
      Launcher<LanguageClient> launcher =
          LSPLauncher.createServerLauncher(this, in, out, reader, messages -> messages);
      client.complete(launcher.getRemoteProxy());
      launcher.startListening();
      // This runs when the input has ended.
      reader.execute(this::exit);
      return status.join();
    } finally {
      reader.shutdownNow();
    }
  }

  @Override
  public CompletableFuture<InitializeResult> initialize(InitializeParams request) {
    clientWatchesFiles =
        Optional.ofNullable(request.getCapabilities().getWorkspace())
            .map(WorkspaceClientCapabilities::getDidChangeWatchedFiles)
            .map(DidChangeWatchedFilesCapabilities::getDynamicRegistration)
            .orElse(false);
    TextDocumentSyncOptions sync = new TextDocumentSyncOptions();
    sync.setOpenClose(true);
    sync.setChange(TextDocumentSyncKind.Full);
    sync.setSave(true);
    ServerCapabilities offered = new ServerCapabilities();
    offered.setTextDocumentSync(sync);
    offered.setHoverProvider(true);
    offered.setDefinitionProvider(true);
    offered.setCodeActionProvider(
        new CodeActionOptions(List.of(CodeActionKind.QuickFix, CodeActions.FIX_ALL)));
    return CompletableFuture.completedFuture(
        new InitializeResult(offered, new ServerInfo("kbguard", Version.number())));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A client that refuses still reports its edits.
  public void initialized(InitializedParams ready) {
    if (clientWatchesFiles) {
      String method = "workspace/didChangeWatchedFiles";
      Registration everyFile =
          new Registration(
              method,
              method,
              new DidChangeWatchedFilesRegistrationOptions(
                  List.of(new FileSystemWatcher(Either.forLeft("**/*")))));
      client.join().registerCapability(new RegistrationParams(List.of(everyFile)));
    }
  }

  @Override
  public void didChangeWatchedFiles(DidChangeWatchedFilesParams change) {
    if (change.getChanges().stream().anyMatch(file -> !file.getUri().contains("/.git/"))) {
      documents.checkAll();
    }
  }

  @Override
  public void didChangeConfiguration(DidChangeConfigurationParams ignored) {}

  @Override
  public void setTrace(SetTraceParams ignored) {}

  @Override
  public TextDocumentService getTextDocumentService() {
    return documents;
  }

  @Override
  public WorkspaceService getWorkspaceService() {
    return this;
  }

  @Override
  public CompletableFuture<@Nullable Object> shutdown() {
    shutDown = true;
    return CompletableFuture.completedFuture(null);
  }

  /** The protocol asks for the status 1 unless the client has said "shutdown" first. */
  @Override
  public void exit() {
    status.complete(shutDown ? 0 : 1);
  }

  @Override
  public void close() {
    documents.close();
  }
}
