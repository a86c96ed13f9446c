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
record Keyring(
    Credential authority,
    Credential serving,
    Optional<Credential> next,
    Optional<X509Certificate> previous) {
  private static final Duration AUTHORITY_LIFE = Duration.ofDays(365);
  private static final Duration SERVING_LIFE = Duration.ofDays(30);

  /** What a person has asked to be replaced ahead of its time. */
  enum Wish {
    NONE,
    CERTIFICATE,
    CA
  }

  static Keyring fresh(String host, Instant now) throws GeneralSecurityException, IOException {
    Credential authority = Credential.authority(now, AUTHORITY_LIFE);
    return new Keyring(
        authority, authority.issue(host, now, SERVING_LIFE), Optional.empty(), Optional.empty());
  }

  /**
   * Returns the next step, or this if none is due.
   *
   * @param settled whether every API server and replica has had the time to take this step up
   */
  Keyring advance(String host, Instant now, boolean settled, Wish wish)
      throws GeneralSecurityException, IOException {
    if (now.isAfter(authority.expiry())) {
      return fresh(host, now);
    }
    if (next.isPresent() && settled) {
      return new Keyring(
          next.get(),
          next.get().issue(host, now, SERVING_LIFE),
          Optional.empty(),
          Optional.of(authority.certificate()));
    }
    if (next.isEmpty() && (wish == Wish.CA || authority.isDue(now))) {
      return new Keyring(
          authority, serving, Optional.of(Credential.authority(now, AUTHORITY_LIFE)), previous);
    }
    if (wish == Wish.CERTIFICATE || serving.isDue(now) || !serving.names(host)) {
      return new Keyring(authority, authority.issue(host, now, SERVING_LIFE), next, previous);
    }
    return previous.isPresent() && settled
        ? new Keyring(authority, serving, next, Optional.empty())
        : this;
  }

  /** Returns the CAs that the API server must trust, as PEM. */
  String bundle() throws GeneralSecurityException {
    return Credential.pem(authority.certificate())
        + (next.isPresent() ? Credential.pem(next.get().certificate()) : "")
        + (previous.isPresent() ? Credential.pem(previous.get()) : "");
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
      files.put("previous-ca.crt", Credential.pem(previous.get()));
    }
    return files;
  }

  private static void write(Map<String, String> files, String name, Credential credential)
      throws GeneralSecurityException {
    files.put(name + ".crt", Credential.pem(credential.certificate()));
    files.put(name + ".key", credential.keyPem());
  }

  /** Returns nothing for files that are missing or damaged. */
  static Optional<Keyring> of(Map<String, String> files) {
    try {
      Keyring keyring =
          new Keyring(
              read(files, "ca"),
              read(files, "tls"),
              files.containsKey("next-ca.crt")
                  ? Optional.of(read(files, "next-ca"))
                  : Optional.empty(),
              files.containsKey("previous-ca.crt")
                  ? Optional.of(Credential.readCertificate(files.get("previous-ca.crt")))
                  : Optional.empty());
      keyring.serving.certificate().verify(keyring.authority.certificate().getPublicKey());
      return Optional.of(keyring);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Credential read(Map<String, String> files, String name)
      throws GeneralSecurityException {
    return Credential.read(
        files.getOrDefault(name + ".crt", ""), files.getOrDefault(name + ".key", ""));
  }
}
