package io.kbguard.linter.files;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A temporary folder that is removed with all that is in it, also after Ctrl-C. */
public final class TemporaryFolder implements AutoCloseable {
  private static final Set<TemporaryFolder> OPEN = ConcurrentHashMap.newKeySet();
  private static boolean ending;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(TemporaryFolder::closeAll));
  }

  private final Path path;

  public TemporaryFolder() throws IOException {
    synchronized (OPEN) {
      if (ending) {
        throw new IOException("the run was interrupted");
      }
      path = Files.createTempDirectory("kbguard-");
      OPEN.add(this);
    }
  }

  /** Other threads work on while Java ends, and nothing would remove a folder that they made. */
  private static void closeAll() {
    synchronized (OPEN) {
      ending = true;
    }
    OPEN.forEach(TemporaryFolder::close);
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    try {
      MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      // What is left lies in the folder for temporary files.
    }
    OPEN.remove(this);
  }
}
