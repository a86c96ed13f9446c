package io.kbguard.ensemble.zookeeper;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.probe.Inquiry;
import io.kbguard.ensemble.probe.Rehearsal;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Probe;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Probes a ZooKeeper ensemble through its client ports, with four-letter words and one session. */
public final class ZooKeeperHealth implements Probe {
  private static final Rehearsal REHEARSAL =
      new Rehearsal(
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

  @Override
  public Snapshot.Quorum ask(List<Endpoint> endpoints, Duration time) throws InterruptedException {
    REHEARSAL.hold();
    try (Inquiry inquiry = new Inquiry(time)) {
      return new Examination(inquiry, endpoints, tls).run();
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
    REHEARSAL.hold();
    try (Inquiry inquiry = new Inquiry(time)) {
      for (Endpoint endpoint : endpoints) {
        inquiry.start(
            endpoint,
            () -> {
              if (Words.brief(Words.Line.to(endpoint, tls, inquiry)).serves()
                  && !chosen.getAndSet(true)) {
                try (Session session = Session.open(endpoint, tls, inquiry.millisLeft())) {
                  answer.set(session.exists(path));
                }
                over.set(true);
              }
            });
      }
      inquiry.await(() -> over.get() || inquiry.isIdle());
      return requireNonNull(answer.get());
    }
  }
}
