package io.kbguard.cluster.certs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Installation;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.api.Reconciler;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Issues and rotates an installation's certificates, and keeps its webhooks' {@code caBundle}
 * right. Every replica does this: the Secret's resource version decides between them.
 */
public final class CertificateReconciler implements Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateReconciler.class);
  private static final String ROTATE = "kbguard.io/rotate";
  private static final Duration EXPIRY_CHECK = Duration.ofMinutes(1);

  /** Takes the certificate to serve, with its CA after it. */
  public interface CertificateConsumer {
    void serve(List<X509Certificate> chain, PrivateKey key);
  }

  private final Api api;
  private final Installation installation;
  private final Duration overlap;
  private final CertificateConsumer server;
  private final Informer<JsonNode> secrets;
  private final CaBundles bundles;
  private String revision = "";
  private Optional<CertificateSecret> stored = Optional.empty();
  private Optional<CertificateSecret> served = Optional.empty();
  private Optional<Instant> publishedSince = Optional.empty();
  private volatile Optional<String> problem = Optional.of("it has no certificate yet");

  /**
   * Hands the server a certificate that nothing trusts, so that it can listen and say why it is not
   * ready.
   *
   * @param overlap how long each step of a CA's change-over lasts
   */
  public CertificateReconciler(
      Api api, Installation installation, Duration overlap, CertificateConsumer server) {
    this.api = api;
    this.installation = installation;
    this.overlap = overlap;
    this.server = server;
    secrets =
        api.watchOne(Api.SECRETS, installation.namespace(), installation.secret(), json -> json);
    bundles = new CaBundles(api, installation.name());
    try {
      serve(CertificateSecret.fresh(installation.host(), Instant.now()));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("cannot make a certificate", e);
    }
  }

  /** Says why the API server would not trust this replica, if it would not. */
  public Optional<String> whyNotReady() {
    return problem.map(
        why ->
            informers().stream()
                .flatMap(each -> each.whyNotSynced().stream())
                .findFirst()
                .orElse(why));
  }

  @Override
  public List<Informer<JsonNode>> informers() {
    return Stream.concat(Stream.of(secrets), bundles.informers()).toList();
  }

  @Override
  public Instant reconcile(String key) throws IOException {
    Optional<JsonNode> secret = secrets.items().stream().findFirst();
    if (secret.isEmpty()) {
      String missing =
          "the Secret " + installation.secret() + " is missing; `helm upgrade` brings it back";
      problem = problem.map(why -> missing);
      throw new IOException(missing);
    }
    Instant now = Instant.now();
    try {
      tend(secret.get(), now);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("cannot make a certificate", e);
    }
    Instant check = now.plus(EXPIRY_CHECK);
    return publishedSince
        .map(since -> since.plus(overlap))
        .filter(settling -> !settling.isBefore(now) && settling.isBefore(check))
        .orElse(check);
  }

  private void tend(JsonNode secret, Instant now) throws GeneralSecurityException, IOException {
    if (!revisionOf(secret).equals(revision)) {
      revision = revisionOf(secret);
      stored = CertificateSecret.of(files(secret));
      publishedSince = Optional.empty();
    }
    if (stored.isEmpty()) {
      // What the API server already trusts is put back, as after `helm upgrade --force-replace`.
      store(
          secret,
          served.isPresent() ? served.get() : CertificateSecret.fresh(installation.host(), now));
      return;
    }
    CertificateSecret certificates = stored.get();
    if (!stored.equals(served)) {
      serve(certificates);
      served = stored;
    }
    problem =
        bundles
            .distrusting(CertificateAndKey.pem(certificates.authority().certificate()))
            .map(kind -> "the caBundle of its " + kind + " lacks its CA");
    if (bundles.hold(certificates.bundle())) {
      publishedSince = publishedSince.or(() -> Optional.of(now));
    } else {
      publishedSince = Optional.empty();
      if (isCurrent()) {
        bundles.publish(certificates.bundle());
      }
    }
    boolean settled = publishedSince.filter(since -> now.isAfter(since.plus(overlap))).isPresent();
    CertificateSecret next =
        certificates.advance(installation.host(), now, settled, rotation(secret));
    if (!next.equals(certificates)) {
      store(secret, next);
    }
  }

  /** A replica whose watch lags must not put an older bundle back. */
  private boolean isCurrent() {
    return api.get(Api.SECRETS, installation.namespace(), installation.secret())
        .filter(secret -> revisionOf(secret).equals(revision))
        .isPresent();
  }

  private void serve(CertificateSecret certificates) {
    server.serve(
        List.of(certificates.serving().certificate(), certificates.authority().certificate()),
        certificates.serving().key());
  }

  private static String revisionOf(JsonNode secret) {
    return secret.at("/metadata/resourceVersion").asString("");
  }

  private static CertificateSecret.Rotation rotation(JsonNode secret) {
    return switch (secret.at("/metadata/annotations").path(ROTATE).asString("")) {
      case "" -> CertificateSecret.Rotation.NONE;
      case "ca" -> CertificateSecret.Rotation.CA;
      default -> CertificateSecret.Rotation.CERTIFICATE;
    };
  }

  static Map<String, String> files(JsonNode secret) {
    return secret
        .path("data")
        .propertyStream()
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                file ->
                    new String(Base64.getDecoder().decode(file.getValue().asString("")), UTF_8)));
  }

  private void store(JsonNode secret, CertificateSecret certificates)
      throws GeneralSecurityException, IOException {
    Secret updated =
        new SecretBuilder(
                api.client().getKubernetesSerialization().convertValue(secret, Secret.class))
            .withData(Map.of())
            .withStringData(certificates.files())
            .editMetadata()
            .removeFromAnnotations(ROTATE)
            .endMetadata()
            .build();
    try {
      api.client().resource(updated).update();
      LOG.info(
          "Stored the certificate {}, signed by {}",
          certificates.serving(),
          certificates.authority());
    } catch (KubernetesClientException e) {
      if (e.getCode() != 409) {
        // The cause may quote the keys.
        throw new IOException(
            "cannot write the Secret " + installation.secret() + " (" + ApiFailure.brief(e) + ")");
      }
    }
  }
}
