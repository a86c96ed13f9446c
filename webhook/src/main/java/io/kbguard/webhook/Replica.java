package io.kbguard.webhook;

import io.kbguard.cluster.Services;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.certs.CertificateKeeper;
import io.kbguard.cluster.inject.InjectionSettings;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.web.reactive.function.server.RouterFunction;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;

/** What one server is made of, besides its listener. */
final class Replica implements AutoCloseable {
  private final Metrics metrics = new Metrics(InstantSource.system());
  private final Optional<DisposableServer> metricsServer;
  private final Services services;
  private final ServedCertificate certificate;
  private final Optional<CertificateKeeper> keeper;
  private final Drain drain = new Drain();
  private volatile boolean listening;

  Replica(
      String address,
      Settings settings,
      InjectionSettings injection,
      Hosting hosting,
      DefaultSslBundleRegistry bundles) {
    metricsServer = hosting.metricsPort().map(port -> listen(address, port));
    services = new Services(settings, injection, metrics, hosting.installation());
    certificate = new ServedCertificate(bundles);
    keeper =
        hosting
            .caOverlap()
            .map(
                overlap ->
                    services.certificateKeeper(
                        hosting.installation().orElseThrow(), overlap, certificate::replace));
    metrics.watch(certificate::expiry, services::isLeader, () -> whyNotReady().isEmpty());
  }

  /** A certificate that is replaced while the listener is being set up would never be served. */
  void listening() {
    keeper.ifPresent(services::start);
    listening = true;
  }

  Drain drain() {
    return drain;
  }

  private DisposableServer listen(String address, int port) {
    try {
      return metrics.listen(address, port);
    } catch (ChannelBindException e) {
      throw new IllegalStateException("its metrics port " + port + " cannot be opened");
    }
  }

  private Optional<String> whyNotReady() {
    return Optional.of("it is starting")
        .filter(why -> !listening)
        .or(drain::whyNotReady)
        .or(() -> keeper.flatMap(CertificateKeeper::whyNotReady))
        .or(() -> certificate.whyUnusable(Instant.now()))
        .or(services::whyNotReady);
  }

  RouterFunction<?> routes() {
    return Routes.of(
        Map.of(
            "/validate",
            services.validation(),
            "/mutate",
            services.mutation(),
            "/guard",
            services.guard()),
        services::whyNotReady,
        this::whyNotReady,
        metrics);
  }

  @Override
  public void close() {
    metricsServer.ifPresent(DisposableServer::dispose);
    services.close();
  }
}
