package io.kbguard.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Files, ports and processes that last no longer than this run of the tests. */
public final class Scratch {
  private static final List<Process> PROCESSES = new CopyOnWriteArrayList<>();
  private static final Set<Integer> PORTS = new HashSet<>();
  private static final Path ROOT;

  static {
    try {
      ROOT = Files.createTempDirectory("kbguard-it");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Scratch::cleanUp));
  }

  private Scratch() {}

  public static Path folder(String purpose) {
    try {
      return Files.createTempDirectory(ROOT, purpose);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path write(Path file, String text) {
    try {
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Picks below the ephemeral range, so that no outgoing connection takes the port meanwhile. */
  public static synchronized int freePort() {
    for (int port : new Random().ints(200, 20_000, 32_000).toArray()) {
      if (PORTS.add(port) && isFree(port)) {
        return port;
      }
    }
    throw new IllegalStateException("no free port on 127.0.0.1");
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  static void endAtExit(Process process) {
    PROCESSES.add(process);
  }

  private static void cleanUp() {
    // One process may be unable to end before another, so none is awaited until all are killed.
    PROCESSES.forEach(Process::destroyForcibly);
    CompletableFuture.allOf(
            PROCESSES.stream().map(Process::onExit).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, 5, TimeUnit.SECONDS)
        .join();
    try (Stream<Path> files = Files.walk(ROOT)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
