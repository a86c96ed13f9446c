package io.kbguard.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A temporary folder, and the Java processes that work in it. All go when it closes, or the JVM
 * ends.
 */
final class DemoProcesses implements AutoCloseable {
  private static final String LOGGING =
      """
      <configuration>
        <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
          <encoder><pattern>%level %msg%n</pattern></encoder>
        </appender>
        <root level="WARN"><appender-ref ref="out"/></root>
      </configuration>
      """;

  private final Path folder;
  private final List<Process> processes = new ArrayList<>();
  private boolean closed;

  /** In its processes, the {@code hosts} resolve to 127.0.0.1, and no other name does at all. */
  DemoProcesses(List<String> hosts) throws IOException {
    folder = Files.createTempDirectory("kbguard-demo").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    write("hosts", "127.0.0.1 localhost " + String.join(" ", hosts) + "\n");
    write("logback.xml", LOGGING);
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  synchronized Path write(String name, String text) throws IOException {
    requireOpen();
    Files.createDirectories(requireNonNull(path(name).getParent()));
    return Files.writeString(path(name), text);
  }

  String read(String name) throws IOException {
    return new String(Files.readAllBytes(path(name)), UTF_8);
  }

  /** Starts a class of this distribution, with its output in the file {@code log}. */
  synchronized Process start(
      String log, Map<String, String> variables, String mainClass, String... arguments)
      throws IOException {
    requireOpen();
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + folder,
                "-Djdk.net.hosts.file=" + path("hosts"),
                "-Dlogback.configurationFile=" + path("logback.xml"),
                "-cp",
                System.getProperty("java.class.path"),
                mainClass));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(path(log).toFile());
    builder.environment().putAll(variables);
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  private void requireOpen() throws IOException {
    if (closed) {
      throw new IOException("the demo was interrupted");
    }
  }

  synchronized boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    processes.forEach(Process::destroyForcibly);
    processes.forEach(process -> process.onExit().join());
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("could not remove " + folder, e);
    }
  }
}
