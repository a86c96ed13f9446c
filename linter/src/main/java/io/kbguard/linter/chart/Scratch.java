package io.kbguard.linter.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FileUtils;

/** A temporary folder that is removed with all that is in it, also after Ctrl-C. */
public final class Scratch implements AutoCloseable {
  private static final Set<Scratch> OPEN = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(Scratch::close)));
  }

  private final Path path;

  public Scratch() throws IOException {
    path = Files.createTempDirectory("kbguard-");
    OPEN.add(this);
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(path.toFile());
    OPEN.remove(this);
  }
}
