package io.kbguard.it.harness;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A program that runs until it is closed, or the tests end. */
public final class Daemon implements AutoCloseable {
  private final String name;
  private final Process process;
  private final Path log;

  Daemon(String name, Process process, Path log) {
    this.name = name;
    this.process = process;
    this.log = log;
    Scratch.endAtExit(process);
  }

  public long pid() {
    return process.pid();
  }

  public String log() {
    return Scratch.read(log);
  }

  /** Waits for a condition. If the program ends first, the test fails with its log. */
  public void awaitUntil(BooleanSupplier condition) {
    try {
      await()
          .atMost(Duration.ofSeconds(Long.getLong("kbguard.patience", 180)))
          .ignoreExceptions()
          .failFast(() -> !process.isAlive())
          .until(condition::getAsBoolean);
    } catch (RuntimeException e) {
      process.destroyForcibly();
      throw new AssertionError(name + " did not come up:\n" + log(), e);
    }
  }

  /** Sends SIGTERM, and does not wait. */
  public void terminate() {
    process.destroy();
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    terminate();
    process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join();
    kill();
  }
}
