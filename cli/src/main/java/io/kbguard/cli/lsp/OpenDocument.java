package io.kbguard.cli.lsp;

import com.google.common.net.UrlEscapers;
import io.kbguard.linter.chart.ChartLoader;
import io.kbguard.linter.editor.Cursor;
import io.kbguard.linter.editor.RealPaths;
import io.kbguard.linter.load.InputPaths;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.eclipse.lsp4j.Position;

/**
 * A file that the editor has open, with its text there.
 *
 * @param path as the editor reaches it
 * @param file its real path
 */
record OpenDocument(String uri, Path path, Path file, int version, String text) {
  /** Returns nothing for a buffer that is no file, such as a side of a diff. */
  static Optional<OpenDocument> of(String uri, int version, String text) {
    return pathOf(uri).map(path -> new OpenDocument(uri, path, RealPaths.of(path), version, text));
  }

  /** Clients differ in what they escape, and {@code Path.of} takes only the strictest form. */
  static Optional<Path> pathOf(String uri) {
    return Optional.of(uri)
        .filter(any -> uri.startsWith("file:"))
        .map(
            any ->
                Path.of(
                    URI.create(UrlEscapers.urlFragmentEscaper().escape(uri).replace("%25", "%"))
                        .getPath()));
  }

  /** Returns the chart that holds it, or itself if it is a manifest for KubeBlocks. */
  Optional<Path> input() {
    Path chart = null;
    for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
      // A subchart is checked as a part of its parent.
      if (ChartLoader.isChartFolder(folder)
          && (chart == null || folder.resolve("charts").equals(chart.getParent()))) {
        chart = folder;
      }
    }
    return Optional.ofNullable(chart)
        .or(() -> Optional.of(path).filter(any -> InputPaths.isManifest(path, text)));
  }

  Cursor cursorAt(Position position) {
    String line = text.lines().skip(position.getLine()).findFirst().orElse("");
    return new Cursor(file, position.getLine() + 1, position.getCharacter(), line);
  }
}
