package io.kbguard.bench.lint;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kbguard.bench.Cost;
import io.kbguard.bench.Usage;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs {@code kbguard lint} with a cache folder of its own. */
final class Lint {
  private final Path cache = Scratch.folder("cache");

  Lint withoutResults() {
    Program.of("rm", "-rf", cache.resolve("kbguard/results")).run().orFail();
    return this;
  }

  Cost run(Path input) {
    Cost cost =
        Cost.of(
            program ->
                program
                    .with(Tools.KBGUARD, "lint", input)
                    .env("XDG_CACHE_HOME", cache)
                    .limit(Duration.ofMinutes(20)));
    if (cost.result().exit() > 1) {
      cost.result().orFail();
    }
    return cost;
  }

  /**
   * Gives as the peak those of kbguard and its helpers, added up. Watching slows the run a little.
   */
  Cost watched(Path input) {
    CompletableFuture<Cost> run = CompletableFuture.supplyAsync(() -> run(input));
    Map<Long, Double> peaks = new HashMap<>();
    while (!run.isDone()) {
      ProcessHandle.current()
          .descendants()
          .forEach(each -> peakOf(each).ifPresent(peak -> peaks.put(each.pid(), peak)));
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
    }
    Cost cost = run.join();
    return new Cost(
        cost.wallSeconds(),
        cost.cpuSeconds(),
        peaks.values().stream().mapToDouble(peak -> peak).sum(),
        cost.result());
  }

  private static Optional<Double> peakOf(ProcessHandle process) {
    try {
      return process
          .info()
          .command()
          .filter(command -> command.endsWith("/java"))
          .map(any -> Usage.of(process.pid()).peakMegabytes());
    } catch (UncheckedIOException | NoSuchElementException ended) {
      return Optional.empty();
    }
  }

  /** Adds a comment to a file, or to a template's output. */
  static void edit(Path file, String comment) {
    Scratch.write(file, Scratch.read(file) + "\n# " + comment + "\n");
  }
}
