package io.kbguard.webhook;

import io.kbguard.cluster.Installation;
import java.time.Duration;
import java.util.Optional;

/**
 * How a server runs as one of several replicas.
 *
 * @param registeredPaths whether only the paths in the installation's webhooks take reviews
 * @param caOverlap present if the replicas issue their own certificates
 * @param shutdownDelay how long it goes on answering after it was told to stop
 */
public record Hosting(
    Optional<Installation> installation,
    boolean registeredPaths,
    Optional<Duration> caOverlap,
    Optional<Integer> metricsPort,
    Duration shutdownDelay,
    boolean jsonLog) {}
