package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.bench.Profiler;
import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.bench.Usage;
import io.kbguard.it.harness.KbguardServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The guard's latency and the server's memory in a large cluster, beside a small one. */
@Command(name = "guard-scale", description = "Time verdicts among 10 Components, and among 2,000.")
public final class ScaleBenchmark implements Callable<Integer> {
  private static final int FEW = 10;
  private static final long THINK_MILLIS = 20;

  @Mixin private Profiler profiler;

  @Option(names = "--components", description = "Each has five pods. Default: ${DEFAULT-VALUE}.")
  private int many = 2_000;

  @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
  private int runs = 400;

  @Option(
      names = "--on-enter",
      description = "Keep the filled API servers, and measure anew at each line of input.")
  private boolean onEnter;

  @Override
  public Integer call() throws InterruptedException, ExecutionException, IOException {
    Etcds etcds = new Etcds(0, 1, 2, 3, 4);
    etcds.heal();
    Fleet small = new Fleet();
    small.add("c", FEW, etcds);
    System.err.println("storing " + many + " Components, which takes minutes");
    Fleet large = new Fleet();
    large.add("c", many, etcds);
    System.err.println("filled; a pod has " + large.podBytes("c0") + " bytes");
    if (!onEnter) {
      compare(small, large);
      return 0;
    }
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while (input.readLine() != null) {
      try {
        compare(small, large);
      } catch (AssertionError | RuntimeException e) {
        System.out.println("failed: " + e);
      }
    }
    return 0;
  }

  private void compare(Fleet small, Fleet large) throws InterruptedException {
    Table table =
        new Table(
            "Components",
            "Pods",
            "Audit",
            "Median ms",
            "p99 ms",
            "Peak resident MB",
            "Seconds to 50 audit visits");
    measure(small, FEW, true, table);
    measure(large, many, true, table);
    measure(large, many, false, table);
    System.out.println(table);
  }

  /** In the large cluster, an audit makes its visits throughout the measurement. */
  private void measure(Fleet fleet, int size, boolean audit, Table table)
      throws InterruptedException {
    try (KbguardServer server =
        KbguardServer.start(fleet.api, "--audit-every=" + (audit ? "5m" : "0s"))) {
      long start = System.nanoTime();
      Call.patiently()
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> !audit || audited(server) >= Math.min(size, 50));
      double settling = (System.nanoTime() - start) / 1e9;
      Asker asker = new Asker(fleet, server);
      asker.warmUp("c0");
      profiler.start(server.pid());
      DoubleStream.Builder millis = DoubleStream.builder();
      for (int run = 0; run < runs; run++) {
        millis.add(asker.verdictMillis("c" + run * 7 % size));
        Thread.sleep(THINK_MILLIS);
      }
      profiler.stop(server.pid());
      Samples samples = new Samples(millis.build());
      table.row(
          size,
          5 * size,
          audit ? "on" : "off",
          samples.median(),
          samples.percentile(99),
          Usage.of(server.pid()).peakMegabytes(),
          settling);
    }
  }

  private static long audited(KbguardServer server) {
    return server
        .metrics()
        .lines()
        .filter(line -> line.matches("kbguard_\\w+\\{.*-db\".*"))
        .count();
  }
}
