package io.kbguard.cluster.certs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Installation;
import io.kbguard.cluster.Upkeep;
import io.kbguard.cluster.Watched;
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
public final class CertificateKeeper implements Upkeep.Chore {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateKeeper.class);
  private static final String ROTATE = "kbguard.io/rotate";

  /** Takes the certificate to serve, with its CA after it. */
  public interface Server {
    void serve(List<X509Certificate> chain, PrivateKey key);
  }

  private final Api api;
  private final Installation installation;
  private final Duration overlap;
  private final Server server;
  private final Watched<JsonNode> secrets;
  private final Bundles bundles;
  private String revision = "";
  private Optional<Keyring> stored = Optional.empty();
  private Optional<Keyring> served = Optional.empty();
  private Optional<Instant> publishedSince = Optional.empty();
  private volatile Optional<String> problem = Optional.of("it has no certificate yet");

  /**
   * Hands the server a certificate that nothing trusts, so that it can listen and say why it is not
   * ready.
   *
   * @param overlap how long each step of a CA's change-over lasts
   */
  public CertificateKeeper(Api api, Installation installation, Duration overlap, Server server) {
    this.api = api;
    this.installation = installation;
    this.overlap = overlap;
    this.server = server;
    secrets =
        new Watched<>(
            "the Secret " + installation.secret(),
            api.client(),
            () ->
                api.client()
                    .secrets()
                    .inNamespace(installation.namespace())
                    .withField("metadata.name", installation.secret()),
            json -> json);
    bundles = new Bundles(api, installation.name());
    try {
      serve(Keyring.fresh(installation.host(), Instant.now()));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("cannot make a certificate", e);
    }
  }

  /** Says why the API server would not trust this replica, if it would not. */
  public Optional<String> whyNotReady() {
    return problem.map(
        why ->
            watches().stream()
                .flatMap(each -> each.whyNotSynced().stream())
                .findFirst()
                .orElse(why));
  }

  @Override
  public List<Watched<JsonNode>> watches() {
    return Stream.concat(Stream.of(secrets), bundles.watches()).toList();
  }

  @Override
  public void run() {
    Optional<JsonNode> secret = secrets.items().stream().findFirst();
    if (secret.isEmpty()) {
      String missing =
          "the Secret " + installation.secret() + " is missing; `helm upgrade` brings it back";
      problem = problem.map(why -> missing);
      throw new IllegalStateException(missing);
    }
    try {
      tend(secret.get(), Instant.now());
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("cannot make a certificate", e);
    }
  }

  private void tend(JsonNode secret, Instant now) throws GeneralSecurityException, IOException {
    if (!revisionOf(secret).equals(revision)) {
      revision = revisionOf(secret);
      stored = Keyring.of(files(secret));
      publishedSince = Optional.empty();
    }
    if (stored.isEmpty()) {
      // What the API server already trusts is put back, as after `helm upgrade --force-replace`.
      store(secret, served.isPresent() ? served.get() : Keyring.fresh(installation.host(), now));
      return;
    }
    Keyring keyring = stored.get();
    if (!stored.equals(served)) {
      serve(keyring);
      served = stored;
    }
    problem =
        bundles
            .distrusting(Credential.pem(keyring.authority().certificate()))
            .map(kind -> "the caBundle of its " + kind + " lacks its CA");
    if (bundles.hold(keyring.bundle())) {
      publishedSince = publishedSince.or(() -> Optional.of(now));
    } else {
      publishedSince = Optional.empty();
      if (isCurrent()) {
        bundles.publish(keyring.bundle());
      }
    }
    boolean settled = publishedSince.filter(since -> now.isAfter(since.plus(overlap))).isPresent();
    Keyring next = keyring.advance(installation.host(), now, settled, wish(secret));
    if (!next.equals(keyring)) {
      store(secret, next);
    }
  }

  /** A replica whose watch lags must not put an older bundle back. */
  private boolean isCurrent() {
    return api.get(Api.SECRETS, installation.namespace(), installation.secret())
        .filter(secret -> revisionOf(secret).equals(revision))
        .isPresent();
  }

  private void serve(Keyring keyring) {
    server.serve(
        List.of(keyring.serving().certificate(), keyring.authority().certificate()),
        keyring.serving().key());
  }

  private static String revisionOf(JsonNode secret) {
    return secret.at("/metadata/resourceVersion").asString("");
  }

  private static Keyring.Wish wish(JsonNode secret) {
    return switch (secret.at("/metadata/annotations").path(ROTATE).asString("")) {
      case "" -> Keyring.Wish.NONE;
      case "ca" -> Keyring.Wish.CA;
      default -> Keyring.Wish.CERTIFICATE;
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

  private void store(JsonNode secret, Keyring keyring) throws GeneralSecurityException {
    Secret updated =
        new SecretBuilder(
                api.client().getKubernetesSerialization().convertValue(secret, Secret.class))
            .withData(Map.of())
            .withStringData(keyring.files())
            .editMetadata()
            .removeFromAnnotations(ROTATE)
            .endMetadata()
            .build();
    try {
      api.client().resource(updated).update();
      LOG.info("Stored the certificate {}, signed by {}", keyring.serving(), keyring.authority());
    } catch (KubernetesClientException e) {
      if (e.getCode() != 409) {
        // The cause may quote the keys.
        throw new IllegalStateException(
            "cannot write the Secret " + installation.secret() + " (status " + e.getCode() + ")");
      }
    }
  }
}
