package io.kbguard.it.guard;

import io.kbguard.bench.Cost;
import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.it.harness.Tools;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

/** The whole command {@code check -A}, among many Components of which some are frozen. */
@Command(name = "check-all", description = "Time check -A on 200 Components, ten of them frozen.")
public final class SurveyBenchmark implements Callable<Integer> {
  @Option(names = "--components", description = "Each has three pods. Default: ${DEFAULT-VALUE}.")
  private int components = 200;

  @Option(names = "--frozen", description = "Default: ${DEFAULT-VALUE}.")
  private int frozen = 10;

  @Option(
      names = "--probe-timeout",
      description = "In seconds. Default: ${DEFAULT-VALUE}, as in check.")
  private int probeSeconds = 8;

  @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
  private int runs = 3;

  private final Table table =
      new Table(
          "Frozen",
          "Median seconds",
          "Slowest",
          "Slowest, in probe timeouts",
          "Median CPU seconds",
          "Peak resident MB",
          "Fewest lines of progress");

  @Override
  public Integer call() throws InterruptedException, ExecutionException {
    Etcds healthy = new Etcds(0, 1, 2);
    Etcds doomed = new Etcds(0, 1, 2);
    Fleet fleet = new Fleet();
    healthy.heal();
    doomed.heal();
    fleet.add("c", components - frozen, healthy);
    // By their names these are probed last, which is the worst case.
    fleet.add("z", frozen, doomed);

    measure(fleet, 0);
    doomed.founders.forEach(ordinal -> doomed.node(ordinal).freeze());
    measure(fleet, frozen);
    doomed.thaw();
    System.out.println(table);
    return 0;
  }

  private void measure(Fleet fleet, int silent) {
    List<Cost> costs = IntStream.range(0, runs).mapToObj(run -> check(fleet, silent)).toList();
    Samples seconds = Samples.of(costs, Cost::wallSeconds);
    table.row(
        silent + " of " + components,
        seconds.median(),
        seconds.max(),
        seconds.max() / probeSeconds,
        Samples.of(costs, Cost::cpuSeconds).median(),
        Samples.of(costs, Cost::peakMegabytes).max(),
        costs.stream()
            .mapToLong(
                each ->
                    each.result().err().lines().filter(line -> line.startsWith("Checked")).count())
            .min()
            .orElseThrow());
  }

  /** A quick answer counts only if it is right. */
  private Cost check(Fleet fleet, int silent) {
    Cost cost =
        Cost.of(
            Tools.KBGUARD,
            "check",
            "-A",
            "--dial=direct",
            "-o",
            "json",
            "--probe-timeout=" + probeSeconds,
            "--kubeconfig",
            fleet.api.kubeconfig());
    System.err.printf(
        "%d frozen: %.1f s, %.1f s of CPU%n", silent, cost.wallSeconds(), cost.cpuSeconds());
    List<String> states =
        JsonMapper.shared().readTree(cost.result().out()).findValuesAsString("state");
    if (Collections.frequency(states, "unchecked") != silent
        || Collections.frequency(states, "healthy") != components - silent) {
      throw new AssertionError("with " + silent + " frozen, " + cost.result());
    }
    return cost;
  }
}
