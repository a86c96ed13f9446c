package io.kbguard.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A command line, to be run to its end or left running. */
public final class Program {
  private final ProcessBuilder builder;
  private String input = "";
  private Duration limit = Duration.ofMinutes(3);

  private Program(List<String> words) {
    builder = new ProcessBuilder(words);
  }

  /** Each word is turned into text, so that paths and numbers can be given as they are. */
  public static Program of(Object... words) {
    return new Program(new ArrayList<>()).with(words);
  }

  public Program with(Object... words) {
    Arrays.stream(words).map(String::valueOf).forEach(builder.command()::add);
    return this;
  }

  public Program env(String name, Object value) {
    builder.environment().put(name, String.valueOf(value));
    return this;
  }

  public Program in(Path folder) {
    builder.directory(folder.toFile());
    return this;
  }

  public Program input(String text) {
    input = text;
    return this;
  }

  public Program limit(Duration longest) {
    limit = longest;
    return this;
  }

  public Result run() {
    Path folder = Scratch.folder("run");
    String command = String.join(" ", builder.command());
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    builder
        .redirectInput(Scratch.write(folder.resolve("in"), input).toFile())
        .redirectOutput(out.toFile())
        .redirectError(err.toFile());
    try {
      Process process = builder.start();
      if (!process.waitFor(limit.toSeconds(), TimeUnit.SECONDS)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        throw new AssertionError("`" + command + "` did not end:\n" + Scratch.read(err));
      }
      return new Result(command, process.exitValue(), Scratch.read(out), Scratch.read(err));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Leaves the program running, with all its output appended to a file. */
  public Daemon start(Path log) {
    builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    try {
      return new Daemon(builder.command().get(0), builder.start(), log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
