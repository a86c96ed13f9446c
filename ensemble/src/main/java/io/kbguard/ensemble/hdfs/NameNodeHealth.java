package io.kbguard.ensemble.hdfs;

import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.probe.Inquiry;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Probe;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Probes HDFS NameNodes through their HTTP ports. */
public final class NameNodeHealth implements Probe {
  private final Optional<Tls> tls;

  public NameNodeHealth(Optional<Tls> tls) {
    this.tls = tls;
  }

  @Override
  public Snapshot.NameNodes ask(List<Endpoint> endpoints, Duration time)
      throws InterruptedException {
    try (Inquiry inquiry = new Inquiry(time)) {
      NameNodes nameNodes = new NameNodes(inquiry, endpoints, tls);
      inquiry.awaitAll();
      return new Snapshot.NameNodes(nameNodes.members());
    }
  }
}
