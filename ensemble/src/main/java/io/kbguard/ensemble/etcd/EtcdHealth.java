package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Probes an etcd cluster through its client ports, and a silent member through its peer port. */
public final class EtcdHealth {
  private static final ClientWarmUp WARM_UP =
      new ClientWarmUp(
          address -> {
            try (Connection nobody = new Connection(address, Optional.empty())) {
              nobody.confirmQuorum(10_000);
            }
          });

  private final Optional<Tls> tls;
  private final Optional<Login> login;

  /** The login is sent only to a member that answers nothing without it. */
  public EtcdHealth(Optional<Tls> tls, Optional<Login> login) {
    this.tls = tls;
    this.login = login;
  }

  public Snapshot ask(List<Endpoint> endpoints, Duration time) throws InterruptedException {
    WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(time)) {
      return new Examination(run, endpoints, tls, login).run();
    }
  }
}
