package io.kbguard.it.pods;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Probe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A container through its restarts: back-off, readiness and status. */
final class ContainerRun {
  private static final int LONGEST_BACK_OFF_SECONDS =
      Integer.getInteger("kbguard.longestBackOff", 4);

  private final Path folder;
  private final boolean runsOnce;
  private volatile Container spec;
  private volatile Sandbox sandbox;
  private ContainerState state = waiting("PodInitializing", null);
  private ContainerState lastState = new ContainerState();
  private int starts;
  private int quickExits;
  private boolean completed;
  private boolean ready;
  private int failedProbes;
  private Instant started;
  private Instant nextStart = Instant.MIN;
  private Instant nextProbe = Instant.MIN;
  private CompletableFuture<Boolean> probe;

  /** With {@code runsOnce}, as for an init container, it is not restarted after a success. */
  ContainerRun(Path folder, Container spec, boolean runsOnce) {
    this.folder = Host.folder(folder, 0755);
    this.spec = spec;
    this.runsOnce = runsOnce;
  }

  /** Moves on by one step, without waiting. */
  void step(Container wanted, Function<String, Image> images, Sandbox.Shared shared) {
    if (sandbox != null && !sandbox.isAlive()) {
      exited();
    }
    if (sandbox != null && !wanted.getImage().equals(spec.getImage())) {
      sandbox.kill();
    } else if (sandbox != null) {
      probe(shared.port().address());
    } else if (!completed && Instant.now().isAfter(nextStart)) {
      spec = wanted;
      start(images, shared);
    }
  }

  private void start(Function<String, Image> images, Sandbox.Shared shared) {
    try {
      Path run = Host.io(() -> Files.createTempDirectory(folder, "run"));
      sandbox =
          new Sandbox(run, folder.resolve("log"), spec, images.apply(spec.getImage()), shared);
      starts++;
      started = Instant.now();
      state = new ContainerStateBuilder().withNewRunning(now()).build();
    } catch (NotYet | IllegalArgumentException e) {
      state = waiting("CreateContainerConfigError", e.getMessage());
      nextStart = Instant.now().plusSeconds(1);
    }
  }

  private void exited() {
    int code = sandbox.exitCode();
    String message = sandbox.message();
    if (message.isEmpty()
        && code != 0
        && "FallbackToLogsOnError".equals(spec.getTerminationMessagePolicy())) {
      message = Host.tail(log(), 20);
    }
    ContainerState ended =
        new ContainerStateBuilder()
            .withNewTerminated()
            .withExitCode(code)
            .withReason(code == 0 ? "Completed" : "Error")
            .withMessage(message)
            .withStartedAt(state.getRunning().getStartedAt())
            .withFinishedAt(now())
            .endTerminated()
            .build();
    sandbox = null;
    probe = null;
    completed = runsOnce && code == 0;
    ready = completed;
    if (completed) {
      state = ended;
    } else {
      quickExits = Instant.now().isAfter(started.plusSeconds(15)) ? 1 : quickExits + 1;
      nextStart =
          Instant.now()
              .plusSeconds((long) Math.min(Math.pow(2, quickExits - 1), LONGEST_BACK_OFF_SECONDS));
      lastState = ended;
      state = waiting("CrashLoopBackOff", null);
    }
  }

  /** Probes twice a second until the container is ready, and then as often as the spec says. */
  private void probe(String address) {
    Probe readiness = spec.getReadinessProbe();
    if (readiness == null) {
      ready = !runsOnce;
    } else if (probe == null && Instant.now().isAfter(nextProbe)) {
      Sandbox target = sandbox;
      probe =
          CompletableFuture.supplyAsync(
              () -> passes(readiness, target, address), work -> new Thread(work, "probe").start());
    } else if (probe != null && probe.isDone()) {
      failedProbes = probe.join() ? 0 : failedProbes + 1;
      ready = failedProbes == 0 || (ready && failedProbes < readiness.getFailureThreshold());
      nextProbe = Instant.now().plusMillis(ready ? readiness.getPeriodSeconds() * 1000L : 500);
      probe = null;
    }
  }

  /** An HTTP or gRPC probe counts as passed when its port is open. */
  private boolean passes(Probe readiness, Sandbox target, String address) {
    Duration limit = Duration.ofSeconds(Math.max(readiness.getTimeoutSeconds(), 5));
    if (readiness.getExec() != null) {
      return target.exec(readiness.getExec().getCommand(), Map.of(), "", limit).succeeded();
    }
    int port =
        readiness.getGrpc() != null
            ? readiness.getGrpc().getPort()
            : port(
                readiness.getTcpSocket() != null
                    ? readiness.getTcpSocket().getPort()
                    : readiness.getHttpGet().getPort());
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(address, port), (int) limit.toMillis());
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private int port(IntOrString port) {
    return port.getIntVal() != null
        ? port.getIntVal()
        : spec.getPorts().stream()
            .filter(p -> port.getStrVal().equals(p.getName()))
            .findFirst()
            .orElseThrow()
            .getContainerPort();
  }

  ContainerStatus status() {
    return new ContainerStatusBuilder()
        .withName(spec.getName())
        .withImage(spec.getImage())
        .withImageID(spec.getImage())
        .withReady(ready)
        .withStarted(sandbox != null)
        .withRestartCount(Math.max(0, starts - 1))
        .withState(state)
        .withLastState(lastState)
        .build();
  }

  boolean isCompleted() {
    return completed;
  }

  Optional<Sandbox> running() {
    return Optional.ofNullable(sandbox).filter(Sandbox::isAlive);
  }

  String log() {
    return Host.read(folder.resolve("log"));
  }

  private static ContainerState waiting(String reason, String message) {
    return new ContainerStateBuilder().withNewWaiting(message, reason).build();
  }

  static String now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
