package io.kbguard.linter.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A temporary folder that is removed with all that is in it. */
final class Scratch implements AutoCloseable {
  private final Path path;

  Scratch() throws IOException {
    path = Files.createTempDirectory("kbguard-");
  }

  Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    PathUtils.deleteDirectory(path);
  }
}
