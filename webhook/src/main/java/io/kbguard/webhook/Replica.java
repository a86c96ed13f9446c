package io.kbguard.webhook;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kbguard.cluster.ServerContext;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.WebhookPaths;
import io.kbguard.cluster.certs.CertificateReconciler;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.webhook.ReviewHandler.LastResort;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.http.server.reactive.HttpHandler;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;

/** What one server is made of, besides its listener. */
final class Replica implements AutoCloseable {
  private final Metrics metrics = new Metrics(InstantSource.system());
  private final Optional<DisposableServer> metricsServer;
  private final ServerContext context;
  private final ServedCertificate certificate;
  private final Optional<CertificateReconciler> issuer;
  private final Optional<WebhookPaths> paths;
  private volatile boolean listening;
  private volatile boolean stopping;

  Replica(
      String address,
      Settings settings,
      InjectionSettings injection,
      Hosting hosting,
      DefaultSslBundleRegistry bundles) {
    metricsServer = hosting.metricsPort().map(port -> listen(address, port));
    context = new ServerContext(settings, injection, metrics, hosting.installation());
    paths =
        hosting
            .installation()
            .filter(installation -> hosting.registeredPaths())
            .map(installation -> new WebhookPaths(context.api(), installation));
    certificate = new ServedCertificate(bundles);
    issuer =
        hosting
            .caOverlap()
            .map(
                overlap ->
                    new CertificateReconciler(
                        context.api(),
                        hosting.installation().orElseThrow(),
                        overlap,
                        certificate::replace));
    metrics.watch(certificate::expiry, context::isLeader, () -> whyNotReady().isEmpty());
  }

  /** A certificate that is replaced while the listener is being set up would never be served. */
  void listening() {
    issuer.ifPresent(context::start);
    listening = true;
  }

  /** Goes on answering for a time, but is not ready, so that its Service learns that it leaves. */
  void stopAfter(Duration delay) {
    stopping = true;
    Uninterruptibles.sleepUninterruptibly(delay);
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
        .or(() -> Optional.of("it is shutting down").filter(why -> stopping))
        .or(() -> issuer.flatMap(CertificateReconciler::whyNotReady))
        .or(() -> paths.flatMap(WebhookPaths::whyNotReady))
        .or(() -> certificate.whyUnusable(Instant.now()))
        .or(context::whyNotReady);
  }

  HttpHandler routes() {
    int bytes = ReviewScheduler.MAX_BYTES;
    return Routes.of(
        List.of(
            handler("validate", context.validation(), 8, 256, bytes, LastResort.HTTP_ERROR),
            handler("mutate", context.mutation(), 16, 256, bytes, LastResort.HTTP_ERROR),
            // A guard mostly waits for an engine, and none may queue behind a frozen one. It has as
            // much room again for the bodies that it sheds, so that it can still tell a repair.
            handler("guard", context.guard(), 256, 0, 2 * bytes, LastResort.RESPONSE)),
        this::whyNotReady,
        () -> stopping);
  }

  /** A replica that is not ready still judges what reaches it, once its caches are filled. */
  private ReviewHandler handler(
      String name,
      Admission admission,
      int threads,
      int waiting,
      int bytes,
      LastResort lastResort) {
    return new ReviewHandler(
        new Webhook(name, admission, context::whyNotReady),
        new ReviewScheduler(name, threads, waiting, bytes),
        lastResort,
        paths.<Callers>map(registered -> registered::expectedAt).orElse(Callers.ANYONE),
        metrics);
  }

  @Override
  public void close() {
    metricsServer.ifPresent(DisposableServer::dispose);
    context.close();
  }
}
