package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;

/** Redis Cluster, of which each shard is one Component. */
public final class RedisClusterEngine extends RedisFamily {
  public RedisClusterEngine() {
    super(RedisMode.CLUSTER);
  }

  @Override
  public boolean spansComponents() {
    return true;
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return RedisClusterProbe.ask(request);
  }

  @Override
  public String adviceFor(Verdict.Denial denial) {
    return denial.advice()
        + (denial.reason() == DenialReason.SHARD_HANDOVER
            ? "; `redis-cli --cluster check` shows it, and `--cluster fix` ends a migration"
            : "");
  }
}
