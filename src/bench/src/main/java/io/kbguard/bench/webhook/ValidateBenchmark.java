package io.kbguard.bench.webhook;

import io.kbguard.bench.Profiler;
import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.bench.Usage;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** {@code /validate} and OPA, in turn, under the same reviews. */
@Command(name = "validate", description = "Compare /validate with OPA.", showDefaultValues = true)
public final class ValidateBenchmark implements Callable<Integer> {
  /** What the cluster holds meanwhile. */
  enum Scene {
    EMPTY,
    STORED
  }

  /** A server under load, and what all its rounds have given. */
  private static final class Subject {
    private final String name;
    private final URI url;
    private final long pid;
    private final List<Caller.Call> calls = new ArrayList<>();
    private double seconds;
    private double cpuSeconds;

    Subject(String name, URI url, long pid) {
      this.name = name;
      this.url = url;
      this.pid = pid;
    }
  }

  @Mixin private Stage.Inputs inputs;

  @Option(names = "--policy", required = true, description = "OPA's policy, in the package main.")
  private Path policy = Path.of("");

  @Option(names = "--scene", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  private EnumSet<Scene> scenes = EnumSet.allOf(Scene.class);

  @Mixin private Profiler profiler;

  @Option(names = "--clients", description = "Connections, each with one review under way.")
  private int clients = 8;

  @Option(names = "--warm-up", description = "Reviews before the first round.")
  private int warmUp = 5_000;

  @Option(names = "--rounds", description = "How often each server has its turn.")
  private int rounds = 3;

  @Option(names = "--seconds", description = "The length of a turn.")
  private int seconds = 4;

  @Override
  public Integer call() throws IOException {
    Stage stage = new Stage(inputs);
    List<ObjectNode> definitions = stage.definitions();
    Reviews known = new Reviews(definitions, false);
    Reviews unseen = new Reviews(definitions, true);
    Table table =
        new Table(
            "Objects stored",
            "Definitions",
            "Server",
            "Reviews/s",
            "p50, ms",
            "p99, ms",
            "CPU for each, ms",
            "Peak RSS, MB",
            "With findings, %");
    int port = Scratch.freePort();
    URI peer = URI.create("https://127.0.0.1:" + port + "/v0/data/main/review");
    try (Daemon opa = startOpa(peer)) {
      for (Scene scene : scenes) {
        long stored = scene == Scene.STORED ? stage.storeAddons() : 0;
        try (KbguardServer server = stage.serve()) {
          Caller.run(server.url("/validate"), known, clients, Caller.times(warmUp));
          Caller.run(peer, known, clients, Caller.times(warmUp));
          profiler.start(server.pid());
          compare(server, opa, peer, known)
              .forEach(subject -> report(table, stored, "seen before", subject));
          profiler.stop(server.pid());
          compare(server, opa, peer, unseen)
              .forEach(subject -> report(table, stored, "never seen", subject));
        }
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%d definitions, %.1f KB a review, %d clients.%n%n%s",
        known.definitions(),
        known.meanKilobytes(),
        clients,
        table);
    return 0;
  }

  private Daemon startOpa(URI url) {
    Identity identity = Identity.shared();
    Daemon opa =
        Program.of(Tools.find("opa"), "run", "--server", "--skip-version-check")
            .with("--log-level", "error", "--addr", url.getAuthority())
            .with(
                "--tls-cert-file", identity.certificate(), "--tls-private-key-file", identity.key())
            .with(policy)
            .start(Scratch.folder("opa").resolve("log"));
    opa.awaitUntil(
        () -> identity.send(HttpRequest.newBuilder(url.resolve("/health"))).statusCode() == 200);
    return opa;
  }

  private List<Subject> compare(KbguardServer server, Daemon opa, URI peer, Reviews reviews)
      throws IOException {
    List<Subject> subjects =
        List.of(
            new Subject("kbguard", server.url("/validate"), server.pid()),
            new Subject("OPA", peer, opa.pid()));

    for (int round = 0; round < rounds; round++) {
      for (Subject subject : subjects) {
        double cpuBefore = Usage.of(subject.pid).cpuSeconds();
        long start = System.nanoTime();
        long length = TimeUnit.SECONDS.toNanos(seconds);
        subject.calls.addAll(
            Caller.run(subject.url, reviews, clients, () -> System.nanoTime() - start < length));
        subject.seconds += (System.nanoTime() - start) / 1e9;
        subject.cpuSeconds += Usage.of(subject.pid).cpuSeconds() - cpuBefore;
      }
    }
    return subjects;
  }

  private static void report(Table table, long stored, String definitions, Subject subject) {
    Samples millis = Samples.of(subject.calls, Caller.Call::millis);
    table.row(
        stored,
        definitions,
        subject.name,
        millis.count() / subject.seconds,
        millis.median(),
        millis.percentile(99),
        subject.cpuSeconds * 1e3 / millis.count(),
        Usage.of(subject.pid).peakMegabytes(),
        subject.calls.stream().filter(Caller.Call::hasFindings).count() * 100.0 / millis.count());
  }
}
