package io.kbguard.webhook;

import io.kbguard.cluster.Admission;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.Services;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.WebhookPaths;
import io.kbguard.cluster.certs.CertificateKeeper;
import io.kbguard.cluster.inject.InjectionSettings;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;

/** What one server is made of, besides its listener. */
final class Replica implements AutoCloseable {
  private final Metrics metrics = new Metrics(InstantSource.system());
  private final Optional<DisposableServer> metricsServer;
  private final Services services;
  private final ServedCertificate certificate;
  private final Optional<CertificateKeeper> keeper;
  private final Optional<WebhookPaths> paths;
  private final Drain drain = new Drain();
  private final WarmUp warmUp;
  private volatile boolean listening;

  Replica(
      String address,
      Settings settings,
      InjectionSettings injection,
      Hosting hosting,
      DefaultSslBundleRegistry bundles) {
    metricsServer = hosting.metricsPort().map(port -> listen(address, port));
    services = new Services(settings, injection, metrics, hosting.installation());
    paths =
        hosting
            .installation()
            .filter(installation -> hosting.registeredPaths())
            .map(installation -> new WebhookPaths(services.api(), installation));
    paths.ifPresent(services::start);
    warmUp = new WarmUp(services.rehearsal());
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

  /** Waits until nothing else keeps the replica from being ready, or it is told to stop. */
  void warmUp(InetSocketAddress listener, CountDownLatch stopping) throws InterruptedException {
    while (whyUnfit().isPresent()) {
      if (stopping.await(50, TimeUnit.MILLISECONDS)) {
        return;
      }
    }
    warmUp.run(listener, certificate.own());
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
    return whyUnfit().or(warmUp::whyNotReady);
  }

  private Optional<String> whyUnfit() {
    return Optional.of("it is starting")
        .filter(why -> !listening)
        .or(drain::whyNotReady)
        .or(() -> keeper.flatMap(CertificateKeeper::whyNotReady))
        .or(() -> paths.flatMap(WebhookPaths::whyNotReady))
        .or(() -> certificate.whyUnusable(Instant.now()))
        .or(services::whyNotReady);
  }

  Routes routes() {
    return new Routes(
        Map.ofEntries(
            endpoint("validate", services.validation(), 8, 256, false),
            endpoint("mutate", services.mutation(), 16, 256, false),
            // A guard mostly waits for an engine, and none may queue behind a frozen one.
            endpoint("guard", services.guard(), 256, 0, true),
            Map.entry(warmUp.path(), new Endpoint(warmUp.reviews(), new Lane("warm-up", 1, 1)))),
        this::expectedAt,
        this::whyNotReady,
        drain);
  }

  private Optional<Predicate<Request>> expectedAt(String path) {
    return paths.isEmpty() || path.equals(warmUp.path())
        ? Callers.ANYONE.expectedAt(path)
        : paths.get().expectedAt(path);
  }

  /** A replica that is not ready still judges what reaches it, once its caches are filled. */
  private Map.Entry<String, Endpoint> endpoint(
      String name, Admission admission, int running, int waiting, boolean answersEveryReview) {
    Reviews reviews = new Reviews(name, admission, services::whyNotReady, metrics);
    return Map.entry(
        "/" + name, new Endpoint(reviews, new Lane(name, running, waiting), answersEveryReview));
  }

  @Override
  public void close() {
    metricsServer.ifPresent(DisposableServer::dispose);
    services.close();
  }
}
