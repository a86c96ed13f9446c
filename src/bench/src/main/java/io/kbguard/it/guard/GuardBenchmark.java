package io.kbguard.it.guard;

import io.kbguard.bench.Profiler;
import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.bench.Usage;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A verdict on five healthy etcd members, beside etcdctl's look at the same ones. */
@Command(name = "guard", description = "Time a verdict on five etcd members, and etcdctl's.")
public final class GuardBenchmark implements Callable<Integer> {
  private static final int COMMAND_RUNS = 3;

  @Mixin private Profiler profiler;

  @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
  private int runs = 100;

  @Override
  public Integer call() throws InterruptedException, ExecutionException {
    Etcds etcds = new Etcds(0, 1, 2, 3, 4);
    etcds.heal();
    Fleet fleet = new Fleet();
    fleet.add("c", 1, etcds);
    KbguardServer server = KbguardServer.start(fleet.api);
    Asker asker = new Asker(fleet, server);
    asker.warmUp("c0");
    for (int run = 0; run < Asker.WARM_UP; run++) {
      probeMillis(etcds);
    }
    String members = etcds.founders.stream().map(etcds::endpoint).collect(Collectors.joining(","));
    Program etcdctl =
        Program.of(
            Tools.find("etcdctl"), "--endpoints", members, "endpoint", "health", "--cluster");
    Program check = Program.of(Tools.KBGUARD, "check", "--engine=etcd", "--members", members);
    DoubleStream.Builder verdicts = DoubleStream.builder();
    DoubleStream.Builder probes = DoubleStream.builder();
    DoubleStream.Builder peer = DoubleStream.builder();
    profiler.start(server.pid());
    double cpuBefore = Usage.of(server.pid()).cpuSeconds();
    for (int run = 0; run < runs; run++) {
      verdicts.add(asker.verdictMillis("c0"));
      probes.add(probeMillis(etcds));
      peer.add(millis(etcdctl));
    }
    double cpuMillis = (Usage.of(server.pid()).cpuSeconds() - cpuBefore) * 1e3 / runs;
    profiler.stop(server.pid());
    server.stop();
    Table table = new Table("Five healthy members", "Runs", "Median ms", "p99 ms");
    row(table, "`etcdctl endpoint health --cluster`", peer.build());
    row(table, "`/guard`", verdicts.build());
    row(table, "its probe and arithmetic alone, with no API server", probes.build());
    row(
        table,
        "`kbguard check --engine etcd`",
        DoubleStream.generate(() -> millis(check)).limit(COMMAND_RUNS));
    System.out.printf("%s%nThe server took %.1f ms of CPU for each verdict.%n", table, cpuMillis);
    return 0;
  }

  /** Runs in this process, whose JVM has the server's compiler and collector. */
  private static double probeMillis(Etcds etcds) throws InterruptedException {
    List<Endpoint> members =
        etcds.founders.stream()
            .map(n -> new Endpoint(Voters.name(n), etcds.subnet.address(n), Voters.CLIENT_PORT))
            .toList();
    Plan plan = Plan.of("eviction", Plan.Kind.EVICTION).stopping(List.of(Voters.name(1)), 1);
    MembershipPolicy membership =
        new MembershipPolicy(MembershipPolicy.Growth.CATCHES_UP_FIRST, true);
    long start = System.nanoTime();
    Engine etcd = EngineRegistry.ENGINES.find("etcd").orElseThrow();
    Snapshot snapshot = etcd.probe(ProbeRequest.of(members, Duration.ofSeconds(4)));
    EnsembleStatus status = EnsembleStatus.of(etcd, snapshot, membership, Duration.ZERO);
    if (!Safety.judge(status, plan).allowed()) {
      throw new AssertionError("a healthy ensemble seemed to be " + snapshot);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static void row(Table table, String title, DoubleStream millis) {
    Samples samples = new Samples(millis);
    table.row(title, samples.count(), samples.median(), samples.percentile(99));
  }

  private static double millis(Program program) {
    long start = System.nanoTime();
    program.run().orFail();
    return (System.nanoTime() - start) / 1e6;
  }
}
