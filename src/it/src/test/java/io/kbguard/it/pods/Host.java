package io.kbguard.it.pods;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.it.harness.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Commands and files on the machine that plays the node. */
final class Host {
  private Host() {}

  /** File work whose failure ends the test. */
  interface Io<T> {
    T call() throws IOException;
  }

  static <T> T io(Io<T> work) {
    try {
      return work.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Finds a program on PATH, or where system programs are kept. */
  static Path tool(String name) {
    String folders = System.getenv("PATH") + ":/usr/sbin:/sbin";
    return Arrays.stream(folders.split(":"))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("The pod runner needs " + name + " on PATH"));
  }

  static Result run(ProcessBuilder builder, String input, Duration limit) {
    return io(
        () -> {
          Path in = Files.writeString(Files.createTempFile("pod", ".in"), input);
          Path out = Files.createTempFile("pod", ".out");
          Path err = Files.createTempFile("pod", ".err");
          try {
            builder.redirectInput(in.toFile()).redirectOutput(out.toFile());
            int code = finish(builder.redirectError(err.toFile()).start(), limit);
            return new Result(String.join(" ", builder.command()), code, read(out), read(err));
          } finally {
            Files.delete(in);
            Files.delete(out);
            Files.delete(err);
          }
        });
  }

  private static int finish(Process process, Duration limit) {
    try {
      if (process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        return process.exitValue();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    return 124;
  }

  static void signal(String name, Stream<ProcessHandle> processes) {
    String ids = processes.map(p -> Long.toString(p.pid())).collect(Collectors.joining(" "));
    run(
        new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + ids),
        "",
        Duration.ofSeconds(30));
  }

  static String read(Path file) {
    return Files.exists(file) ? new String(io(() -> Files.readAllBytes(file)), UTF_8) : "";
  }

  /** Replaces a file in one step, so that no reader sees a part of it. */
  static Path write(Path file, byte[] content, int mode) {
    return io(
        () -> {
          Files.createDirectories(file.getParent());
          Path next = Files.write(file.resolveSibling("." + file.getFileName() + ".next"), content);
          Files.setAttribute(next, "unix:mode", mode);
          return Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        });
  }

  static Path write(Path file, String content, int mode) {
    return write(file, content.getBytes(UTF_8), mode);
  }

  static Path folder(Path folder, int mode) {
    return io(() -> Files.setAttribute(Files.createDirectories(folder), "unix:mode", mode));
  }

  static void pause(long millis) {
    java.util.concurrent.locks.LockSupport.parkNanos(millis * 1_000_000);
  }

  static String tail(String text, int lines) {
    List<String> all = text.lines().toList();
    return String.join("\n", all.subList(Math.max(0, all.size() - lines), all.size()));
  }
}
