package io.kbguard.engines.mysql;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Snapshot;

/** A Galera cluster, in which every node takes writes while it is in the primary component. */
public final class GaleraEngine extends MySqlFamily {
  public GaleraEngine() {
    super(true);
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return GaleraProbe.ask(request);
  }
}
