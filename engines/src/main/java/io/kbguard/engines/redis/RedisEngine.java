package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.Optional;

/** A Redis primary and its replicas, of which the Sentinels may promote one. */
public final class RedisEngine extends RedisFamily {
  public RedisEngine() {
    super(RedisMode.STANDALONE);
  }

  @Override
  public Optional<Coordinator> coordinator() {
    return Optional.of(
        new Coordinator(
            RedisMode.SENTINEL.id(),
            "Sentinels",
            "--sentinels",
            Coordinator.Need.IF_PRESENT,
            Optional.empty()));
  }

  @Override
  public boolean mayRunUnreplicated() {
    return true;
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return ReplicationProbe.ask(request);
  }
}
