package io.kbguard.bench.lint;

import io.kbguard.bench.Charts;
import io.kbguard.bench.Cost;
import io.kbguard.bench.Table;
import io.kbguard.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows how {@code kbguard lint} grows with its input. Its peer is itself, on less of that. */
@Command(
    name = "lint-growth",
    description = "Lint ten times the charts, and large texts of each kind.")
public final class GrowthBenchmark implements Callable<Integer> {
  private static final int TIMES = 10;
  // Less CPU time than this, beyond the start, is lost in the differences between runs.
  private static final double LEAST_SECONDS = 0.4;

  enum Part {
    TEXTS,
    CHARTS
  }

  @Parameters(paramLabel = "CHARTS", description = "A folder of addon charts.")
  private Path folder = Path.of("");

  @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}.")
  private int rounds = 1;

  @Option(names = "--part", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  private EnumSet<Part> parts = EnumSet.allOf(Part.class);

  @Option(names = "--text", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  private EnumSet<LargeText> texts = EnumSet.allOf(LargeText.class);

  private final Lint lint = new Lint();

  @Override
  public Integer call() throws IOException {
    // The first runs fill the cache folder with what later starts reuse.
    double chartStart = start(LargeText.CHART_FINDINGS);
    if (parts.contains(Part.TEXTS)) {
      compareTexts(start(LargeText.FINDINGS), chartStart);
    }
    if (parts.contains(Part.CHARTS)) {
      compareCharts();
    }
    return 0;
  }

  /** Returns the CPU time for the least input of a kind. */
  private double start(LargeText text) {
    Path least = text.write(0);
    return Stream.generate(() -> lint.withoutResults().run(least))
        .limit(3)
        .mapToDouble(Cost::cpuSeconds)
        .min()
        .orElseThrow();
  }

  private void compareTexts(double manifestStart, double chartStart) {
    Table table =
        new Table("Text", "Half, CPU s", "Whole, CPU s", "Growth", "Whole, s", "Whole, MB");
    for (LargeText text : texts) {
      Path input = text.write(1);
      double start = Files.exists(input.resolve("Chart.yaml")) ? chartStart : manifestStart;
      Cost half = median(text.write(0.5), lint::run);
      Cost whole = median(input, lint::run);
      double net = half.cpuSeconds() - start;
      table.row(
          text.title(),
          half.cpuSeconds(),
          whole.cpuSeconds(),
          net < LEAST_SECONDS ? "too quick to tell" : (whole.cpuSeconds() - start) / net,
          whole.wallSeconds(),
          whole.peakMegabytes());
    }
    System.out.printf(
        Locale.ROOT,
"""
Growth leaves out the start, which takes %.2f s of CPU, or %.2f s for a chart.
It is 2 for time in proportion to the size, and 4 for quadratic time.

%s
""",
        manifestStart,
        chartStart,
        table);
  }

  private void compareCharts() throws IOException {
    Cost once = median(copies(1), lint::watched);
    Cost tenfold = median(copies(TIMES), lint::watched);
    System.out.println(
        new Table("Input", "Time, s", "CPU, s", "Peak, MB")
            .row(
                Charts.in(folder).size() + " charts",
                once.wallSeconds(),
                once.cpuSeconds(),
                once.peakMegabytes())
            .row(
                "ten times the charts",
                tenfold.wallSeconds(),
                tenfold.cpuSeconds(),
                tenfold.peakMegabytes())
            .row(
                "ratio",
                tenfold.wallSeconds() / once.wallSeconds(),
                tenfold.cpuSeconds() / once.cpuSeconds(),
                tenfold.peakMegabytes() / once.peakMegabytes()));
  }

  /** Returns the round with the median CPU time. */
  private Cost median(Path input, Function<Path, Cost> run) {
    List<Cost> costs = new ArrayList<>();
    while (costs.size() < rounds) {
      lint.withoutResults();
      costs.add(run.apply(input));
    }
    costs.sort(Comparator.comparingDouble(Cost::cpuSeconds));
    return costs.get(rounds / 2);
  }

  /** No script is the same in two copies, so none is spared its analysis. */
  private Path copies(int count) throws IOException {
    Path root = Scratch.folder("copies");
    for (int i = 0; i < count; i++) {
      for (Path script : scriptsIn(Charts.copy(folder, root.resolve("copy-" + i)))) {
        Lint.edit(script, "copy " + i);
      }
    }
    return root;
  }

  /** Leaves out ShellSpec's tests, which no addon runs. */
  private static List<Path> scriptsIn(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(file -> file.toString().endsWith(".sh") && !file.toString().endsWith("_spec.sh"))
          .toList();
    }
  }
}
