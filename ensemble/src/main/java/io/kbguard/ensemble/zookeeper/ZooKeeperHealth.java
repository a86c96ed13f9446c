package io.kbguard.ensemble.zookeeper;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Probes a ZooKeeper ensemble through its client ports, with four-letter words and one session. */
public final class ZooKeeperHealth {
  private static final ClientWarmUp WARM_UP =
      new ClientWarmUp(
          address ->
              Session.open(
                      new Endpoint("", address.getHostString(), address.getPort()),
                      Optional.empty(),
                      1)
                  .close());

  private final Optional<Tls> tls;

  public ZooKeeperHealth(Optional<Tls> tls) {
    this.tls = tls;
  }

  public Snapshot ask(List<Endpoint> endpoints, Duration time) throws InterruptedException {
    WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(time)) {
      return new Examination(run, endpoints, tls).run();
    }
  }

  /**
   * Tells whether a znode exists, through the first server that serves. The answer is empty if none
   * does in time, or if reading needs a login.
   */
  public Optional<Boolean> exists(List<Endpoint> endpoints, String path, Duration time)
      throws InterruptedException {
    AtomicBoolean chosen = new AtomicBoolean();
    AtomicBoolean over = new AtomicBoolean();
    AtomicReference<Optional<Boolean>> answer = new AtomicReference<>(Optional.empty());
    WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(time)) {
      for (Endpoint endpoint : endpoints) {
        run.start(
            endpoint,
            () -> {
              if (Words.brief(Words.Line.to(endpoint, tls, run)).serves()
                  && !chosen.getAndSet(true)) {
                try (Session session = Session.open(endpoint, tls, run.millisLeft())) {
                  answer.set(session.exists(path));
                }
                over.set(true);
              }
            });
      }
      run.await(() -> over.get() || run.isIdle());
      return requireNonNull(answer.get());
    }
  }
}
