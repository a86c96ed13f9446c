package io.kbguard.linter.editor;

import io.kbguard.linter.files.FileBoundary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** An editor and a chart may reach one file by different links, so both go by its real path. */
public final class RealPaths {
  private RealPaths() {}

  public static Path of(String path) {
    return of(Path.of(path));
  }

  public static Path of(Path path) {
    try {
      return FileBoundary.real(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
