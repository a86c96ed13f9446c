package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.probe.Inquiry;
import io.kbguard.ensemble.probe.Rehearsal;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Probe;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Probes an etcd cluster through its client ports, and a silent member through its peer port. */
public final class EtcdHealth implements Probe {
  private static final Rehearsal REHEARSAL =
      new Rehearsal(
          address -> {
            try (Connection nobody = new Connection(address, Optional.empty())) {
              nobody.confirmQuorum(10_000);
            }
          });

  private final Optional<Tls> tls;
  private final Optional<EtcdClient.Login> login;

  /** The login is sent only to a member that answers nothing without it. */
  public EtcdHealth(Optional<Tls> tls, Optional<EtcdClient.Login> login) {
    this.tls = tls;
    this.login = login;
  }

  @Override
  public Snapshot.Quorum ask(List<Endpoint> endpoints, Duration time) throws InterruptedException {
    REHEARSAL.hold();
    try (Inquiry inquiry = new Inquiry(time)) {
      return new Examination(inquiry, endpoints, tls, login).run();
    }
  }
}
