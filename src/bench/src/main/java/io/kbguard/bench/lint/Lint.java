package io.kbguard.bench.lint;

import io.kbguard.bench.Cost;
import io.kbguard.bench.Usage;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs {@code kbguard lint} with a cache folder of its own. */
final class Lint {
  private final Path cache = Scratch.folder("cache");

  Lint withoutResults() {
    Program.of("rm", "-rf", cache.resolve("kbguard/results")).run().orFail();
    return this;
  }

  Cost run(Path input) {
    Cost cost =
        Cost.of(program -> program.with(Tools.KBGUARD, "lint", input).env("XDG_CACHE_HOME", cache));
    if (cost.result().exit() > 1) {
      cost.result().orFail();
    }
    return cost;
  }

  /** Returns the peak resident sets of kbguard and its helper, added up. Watching slows the run. */
  double megabytes(Path input) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(Tools.KBGUARD.toString(), "lint", input.toString());
    builder.environment().put("XDG_CACHE_HOME", cache.toString());
    Process process =
        builder
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Map<Long, Double> peaks = new HashMap<>();
    while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
      Stream.concat(Stream.of(process.toHandle()), process.children())
          .forEach(each -> peakOf(each).ifPresent(peak -> peaks.put(each.pid(), peak)));
    }
    if (process.exitValue() > 1) {
      throw new AssertionError("kbguard could not check " + input);
    }
    return peaks.values().stream().mapToDouble(peak -> peak).sum();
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
