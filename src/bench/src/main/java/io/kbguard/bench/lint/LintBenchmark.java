package io.kbguard.bench.lint;

import io.kbguard.bench.Charts;
import io.kbguard.bench.Cost;
import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times {@code kbguard lint} and its peer in turn. */
@Command(name = "lint", description = "Compare kbguard lint with helm template and conftest.")
public final class LintBenchmark implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "CHARTS", description = "A folder of addon charts.")
  private Path folder = Path.of("");

  @Parameters(index = "1", paramLabel = "POLICY", description = "The peer's rules, in Rego.")
  private Path policy = Path.of("");

  @Option(
      names = "--chart",
      description = "The chart to edit, and to check alone. Default: the first.")
  private @Nullable String chart;

  @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}.")
  private int rounds = 7;

  private record Round(Cost peer, Cost all, Cost edited, Cost peerOfOne, Cost one) {}

  @Override
  public Integer call() throws IOException {
    Path copy = Charts.copy(folder, Scratch.folder("charts").resolve("addons"));
    List<Path> charts = Charts.in(copy);
    Path chosen = chart == null ? charts.get(0) : copy.resolve(chart);
    ConftestRun peer = new ConftestRun(charts, policy);
    ConftestRun peerOfOne = new ConftestRun(List.of(chosen), policy);
    Lint lint = new Lint();
    lint.run(chosen);
    peerOfOne.run();

    List<Round> done = new ArrayList<>();
    while (done.size() < rounds) {
      Cost theirs = peer.run();
      Cost all = lint.withoutResults().run(copy);
      Lint.edit(chosen.resolve("values.yaml"), "edit " + done.size());
      done.add(
          new Round(
              theirs, all, lint.run(copy), peerOfOne.run(), lint.withoutResults().run(chosen)));
    }

    Table table =
        new Table(
            "Work", "kbguard, s", "its CPU, s", "Peer, s", "its CPU, s", "Ratio", "Worst round");
    row(table, charts.size() + " charts, no result cached", done, Round::all, Round::peer);
    row(table, "The same, one edited", done, Round::edited, Round::peer);
    row(table, chosen.getFileName() + " alone", done, Round::one, Round::peerOfOne);
    System.out.println(table);
    System.out.printf(
        "Peak of kbguard and its helper: %.0f MB%n",
        lint.withoutResults().watched(copy).peakMegabytes());
    return 0;
  }

  private static void row(
      Table table,
      String work,
      List<Round> done,
      Function<Round, Cost> ours,
      Function<Round, Cost> theirs) {
    Samples ratios =
        Samples.of(
            done, round -> ours.apply(round).wallSeconds() / theirs.apply(round).wallSeconds());
    table.row(
        work,
        Samples.of(done, round -> ours.apply(round).wallSeconds()).median(),
        Samples.of(done, round -> ours.apply(round).cpuSeconds()).median(),
        Samples.of(done, round -> theirs.apply(round).wallSeconds()).median(),
        Samples.of(done, round -> theirs.apply(round).cpuSeconds()).median(),
        ratios.median(),
        ratios.max());
  }
}
