package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;

/** Redis Sentinels, of which a majority must agree on each failover. */
public final class SentinelEngine extends RedisFamily {
  public SentinelEngine() {
    super(RedisMode.SENTINEL);
  }

  @Override
  public MembershipPolicy membership(MembershipPolicy ofAddon) {
    return ofAddon.catchingUpFirst();
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return SentinelProbe.ask(request);
  }

  @Override
  public String adviceFor(Verdict.Denial denial) {
    return denial.advice()
        + (denial.reason() == DenialReason.QUORUM
            ? "; `SENTINEL MASTERS` shows what each monitors, and `SENTINEL RESET *` makes it"
                + " forget those that are gone"
            : "");
  }
}
