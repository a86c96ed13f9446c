package io.kbguard.it.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/**
 * Steady calls to a release. One kind goes through the API server to a webhook that fails closed.
 * That keeps its connection, so the other kind dials anew each time, trusting only the caBundle.
 */
final class Traffic implements AutoCloseable {
  private static final String HOST = "kbguard.kbguard.svc";

  private final Release release;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private final List<X509Certificate> served = new CopyOnWriteArrayList<>();

  Traffic(Release release) {
    this.release = release;
    thread.scheduleWithFixedDelay(this::call, 0, 100, TimeUnit.MILLISECONDS);
  }

  /** Asks for an InstanceSet that only a running kbguard can admit. */
  static HttpResponse<String> createWorkload(ApiServer api) {
    return api.post(
        "/apis/workloads.kubeblocks.io/v1/namespaces/default/instancesets?dryRun=All",
        """
        apiVersion: workloads.kubeblocks.io/v1
        kind: InstanceSet
        metadata: {name: traffic, labels: {kbguard.io/injected: "true"}}
        spec: {selector: {}, template: {}}
        """);
  }

  private void call() {
    try {
      // Read first, so that the handshake sees a bundle that lags, as an API server's does.
      String bundle = release.caBundle();
      HttpResponse<String> response = createWorkload(release.api());
      if (response.statusCode() != 201) {
        failures.add(response.body());
      }
      served.add(shakeHands(bundle));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      failures.add(e.toString());
    }
  }

  private X509Certificate shakeHands(String bundle) throws IOException, GeneralSecurityException {
    try (SSLSocket socket = connect(release, bundle)) {
      return (X509Certificate) socket.getSession().getPeerCertificates()[0];
    }
  }

  /** Dials the release's Service, trusting only a bundle. */
  static SSLSocket connect(Release release, String bundle)
      throws IOException, GeneralSecurityException {
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    for (Certificate each :
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(bundle.getBytes(UTF_8)))) {
      trusted.setCertificateEntry("ca" + trusted.size(), each);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    int port = release.balancer().port();
    Socket plain = new Socket(InetAddress.getLoopbackAddress(), port);
    SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, HOST, port, true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.setSoTimeout(60_000);
    socket.startHandshake();
    return socket;
  }

  /** Waits until six further handshakes in a row, so some with each replica, agree and fit. */
  X509Certificate awaitServed(Predicate<X509Certificate> fits) {
    int before = served.size();
    await()
        .atMost(Duration.ofMinutes(2))
        .failFast(() -> assertThat(failures).isEmpty())
        .until(
            () -> {
              List<X509Certificate> all = List.copyOf(served);
              Set<X509Certificate> last =
                  Set.copyOf(all.subList(Math.max(0, all.size() - 6), all.size()));
              return all.size() >= before + 6 && last.size() == 1 && last.stream().allMatch(fits);
            });
    return served.get(served.size() - 1);
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdown();
    assertThat(thread.awaitTermination(2, TimeUnit.MINUTES)).isTrue();
    assertThat(failures).isEmpty();
    System.out.println(served.size() + " calls and as many handshakes, and none failed");
  }
}
