package io.kbguard.cli.lsp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.PublishDiagnosticsParams;
import org.eclipse.lsp4j.services.LanguageClient;

/**
 * Sends the editor each file's findings. A file of a library chart may have some from several
 * charts, and a message replaces all that the file had.
 */
final class DiagnosticPublisher {
  private final LanguageClient client;
  private final Map<InputSession, ListMultimap<Path, Diagnostic>> published = new HashMap<>();

  DiagnosticPublisher(LanguageClient client) {
    this.client = client;
  }

  synchronized void open(InputSession session) {
    published.put(session, ImmutableListMultimap.of());
  }

  /** Each open file of the chart gets a message, so that the editor knows it to be checked. */
  synchronized void publish(InputSession session, CheckedText checked) {
    ListMultimap<Path, Diagnostic> now = LspDiagnostics.of(checked);
    ListMultimap<Path, Diagnostic> before = published.replace(session, now);
    if (before != null) {
      Set<Path> files = new LinkedHashSet<>(Sets.union(before.keySet(), now.keySet()));
      checked.documents().byFile().keySet().stream().filter(session::reads).forEach(files::add);
      files.forEach(file -> send(file, checked.documents()));
    }
  }

  synchronized void close(InputSession session, OpenDocuments documents) {
    requireNonNull(published.remove(session)).keySet().forEach(file -> send(file, documents));
  }

  private void send(Path file, OpenDocuments documents) {
    List<Diagnostic> all =
        published.values().stream().flatMap(each -> each.get(file).stream()).distinct().toList();
    client.publishDiagnostics(
        new PublishDiagnosticsParams(documents.uriOf(file), all, documents.versionOf(file)));
  }
}
