package io.kbguard.cli.lsp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.kbguard.linter.editor.RealPaths;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All the editor's open files at one moment, by their real paths. */
record OpenDocuments(Map<Path, OpenDocument> byFile) {
  static final OpenDocuments NONE = new OpenDocuments(Map.of());

  OpenDocuments with(OpenDocument document) {
    Map<Path, OpenDocument> all = new HashMap<>(byFile);
    all.put(document.file(), document);
    return new OpenDocuments(Map.copyOf(all));
  }

  OpenDocuments without(String uri) {
    return new OpenDocuments(
        Map.copyOf(Maps.filterValues(byFile, each -> !each.uri().equals(uri))));
  }

  Optional<OpenDocument> at(String uri) {
    return OpenDocument.pathOf(uri).map(path -> byFile.get(RealPaths.of(path)));
  }

  Map<Path, byte[]> contents() {
    return Map.copyOf(Maps.transformValues(byFile, each -> each.text().getBytes(UTF_8)));
  }

  /** Returns the editor's own spelling of a file's address, if it has the file open. */
  String uriOf(Path file) {
    OpenDocument open = byFile.get(file);
    return open == null ? file.toUri().toString() : open.uri();
  }

  @Nullable Integer versionOf(Path file) {
    OpenDocument open = byFile.get(file);
    return open == null ? null : open.version();
  }
}
