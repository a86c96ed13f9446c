package io.kbguard.cli.lsp;

import io.kbguard.linter.Analysis;
import io.kbguard.linter.InputException;
import io.kbguard.linter.cache.SessionCache;
import java.nio.file.Path;
import java.util.Map;

/** Runs {@code lint} on one chart or manifest. */
interface Analyser {
  /** {@code unsaved} holds the editor's text of some files, by their real paths. */
  Analysis analyse(Path input, Map<Path, byte[]> unsaved, SessionCache session)
      throws InputException;
}
