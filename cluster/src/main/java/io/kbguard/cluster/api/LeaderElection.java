package io.kbguard.cluster.api;

import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.kbguard.cluster.Installation;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Elects one of an installation's replicas. A server outside any installation always leads. */
public final class LeaderElection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);
  private static final Duration LEASE = Duration.ofSeconds(15);
  private static final Duration RENEW_WITHIN = Duration.ofSeconds(10);
  private static final Duration RETRY = Duration.ofSeconds(2);

  private final Api api;
  private final String identity =
      System.getenv().getOrDefault("HOSTNAME", "kbguard") + "_" + UUID.randomUUID();
  private volatile boolean leader;
  private @Nullable CompletableFuture<?> campaign;
  private boolean closed;

  /** Starts to stand for election, without waiting for the result. */
  public LeaderElection(Api api, Optional<Installation> installation) {
    this.api = api;
    leader = installation.isEmpty();
    installation.ifPresent(this::stand);
  }

  /** A change-over can leave two leaders for a moment, so what a leader does must bear that. */
  public boolean isLeader() {
    return leader;
  }

  /** The elector ends with its term, so a replica that has lost the Lease stands anew. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback runs however the campaign ends.
  private synchronized void stand(Installation installation) {
    if (closed) {
      return;
    }
    campaign =
        api.client()
            .leaderElector()
            .withConfig(
                new LeaderElectionConfigBuilder()
                    .withName(installation.name())
                    .withLock(
                        new LeaseLock(installation.namespace(), installation.name(), identity))
                    .withLeaseDuration(LEASE)
                    .withRenewDeadline(RENEW_WITHIN)
                    .withRetryPeriod(RETRY)
                    .withReleaseOnCancel()
                    .withLeaderCallbacks(
                        new LeaderCallbacks(() -> lead(true), () -> lead(false), holder -> {}))
                    .build())
            .build()
            .start();
    campaign.whenComplete(
        (done, problem) -> {
          lead(false);
          CompletableFuture.delayedExecutor(RETRY.toSeconds(), TimeUnit.SECONDS)
              .execute(() -> stand(installation));
        });
  }

  private void lead(boolean now) {
    if (leader != now) {
      LOG.info("This replica {} the elected one", now ? "is now" : "is no longer");
    }
    leader = now;
  }

  /** Gives the Lease up, so that another replica need not wait for it to lapse. */
  @Override
  public synchronized void close() {
    closed = true;
    if (campaign != null) {
      campaign.cancel(true);
    }
  }
}
