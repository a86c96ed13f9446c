package io.kbguard.cluster.certs;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the replicas share. A CA is replaced in three steps, and at each of them the bundle trusts
 * the certificates of the step before and of the step after.
 *
 * @param next a CA that is trusted, and has signed nothing yet
 * @param previous a CA that is trusted, since a replica may still serve what it signed
 */
record CertificateSecret(
    CertificateAndKey authority,
    CertificateAndKey serving,
    Optional<CertificateAndKey> next,
    Optional<X509Certificate> previous) {
  private static final Duration AUTHORITY_LIFE = Duration.ofDays(365);
  private static final Duration SERVING_LIFE = Duration.ofDays(30);

  /** What a person has asked to be replaced ahead of its time. */
  enum Rotation {
    NONE,
    CERTIFICATE,
    CA
  }

  static CertificateSecret fresh(String host, Instant now)
      throws GeneralSecurityException, IOException {
    CertificateAndKey authority = CertificateAndKey.authority(now, AUTHORITY_LIFE);
    return new CertificateSecret(
        authority, authority.issue(host, now, SERVING_LIFE), Optional.empty(), Optional.empty());
  }

  /**
   * Returns the next step, or this if none is due.
   *
   * @param settled whether every API server and replica has had the time to take this step up
   */
  CertificateSecret advance(String host, Instant now, boolean settled, Rotation rotation)
      throws GeneralSecurityException, IOException {
    if (now.isAfter(authority.expiry())) {
      return fresh(host, now);
    }
    if (next.isPresent() && settled) {
      return new CertificateSecret(
          next.get(),
          next.get().issue(host, now, SERVING_LIFE),
          Optional.empty(),
          Optional.of(authority.certificate()));
    }
    if (next.isEmpty() && (rotation == Rotation.CA || authority.isDue(now))) {
      return new CertificateSecret(
          authority,
          serving,
          Optional.of(CertificateAndKey.authority(now, AUTHORITY_LIFE)),
          previous);
    }
    if (rotation == Rotation.CERTIFICATE || serving.isDue(now) || !serving.names(host)) {
      return new CertificateSecret(
          authority, authority.issue(host, now, SERVING_LIFE), next, previous);
    }
    return previous.isPresent() && settled
        ? new CertificateSecret(authority, serving, next, Optional.empty())
        : this;
  }

  /** Returns the CAs that the API server must trust, as PEM. */
  String bundle() throws GeneralSecurityException {
    return CertificateAndKey.pem(authority.certificate())
        + (next.isPresent() ? CertificateAndKey.pem(next.get().certificate()) : "")
        + (previous.isPresent() ? CertificateAndKey.pem(previous.get()) : "");
  }

  /** Returns the files of the Secret. */
  Map<String, String> files() throws GeneralSecurityException {
    Map<String, String> files = new TreeMap<>();
    write(files, "ca", authority);
    write(files, "tls", serving);
    if (next.isPresent()) {
      write(files, "next-ca", next.get());
    }
    if (previous.isPresent()) {
      files.put("previous-ca.crt", CertificateAndKey.pem(previous.get()));
    }
    return files;
  }

  private static void write(Map<String, String> files, String name, CertificateAndKey pair)
      throws GeneralSecurityException {
    files.put(name + ".crt", CertificateAndKey.pem(pair.certificate()));
    files.put(name + ".key", pair.keyPem());
  }

  /** Returns nothing for files that are missing or damaged. */
  static Optional<CertificateSecret> of(Map<String, String> files) {
    try {
      CertificateSecret certificates =
          new CertificateSecret(
              read(files, "ca"),
              read(files, "tls"),
              files.containsKey("next-ca.crt")
                  ? Optional.of(read(files, "next-ca"))
                  : Optional.empty(),
              files.containsKey("previous-ca.crt")
                  ? Optional.of(CertificateAndKey.readCertificate(files.get("previous-ca.crt")))
                  : Optional.empty());
      certificates
          .serving
          .certificate()
          .verify(certificates.authority.certificate().getPublicKey());
      return Optional.of(certificates);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static CertificateAndKey read(Map<String, String> files, String name)
      throws GeneralSecurityException {
    return CertificateAndKey.read(
        files.getOrDefault(name + ".crt", ""), files.getOrDefault(name + ".key", ""));
  }
}
