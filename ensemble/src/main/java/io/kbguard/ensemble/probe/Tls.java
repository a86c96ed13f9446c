package io.kbguard.ensemble.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/**
 * A client's TLS settings, from the PEM files of a Component's Secret.
 *
 * @param name a DNS name in the certificate. All members share that, and it holds no pod's address,
 *     so this is the name to expect of a member that is dialled by its address
 * @param authorities the trusted certificates in PEM, for a client that takes no context
 */
public record Tls(SSLContext context, Optional<String> name, String authorities) {
  private static final int DNS_NAME = 2;

  /** Returns the settings of a client that has no certificate of its own. */
  public static Tls trusting(String ca) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trustIn(ca), null);
      return new Tls(context, Optional.empty(), ca);
    } catch (GeneralSecurityException e) {
      throw new IOException("the CA file is not usable: " + e.getMessage(), e);
    }
  }

  private static TrustManager[] trustIn(String ca) throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (Certificate each : certificates(ca)) {
      store.setCertificateEntry("ca-" + store.size(), each);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    return trust.getTrustManagers();
  }

  public static Tls fromPem(String ca, String certificate, String key) throws IOException {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      char[] noPassword = new char[0];
      store.setKeyEntry("own", privateKey(key), noPassword, certificates(certificate));
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, noPassword);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trustIn(ca), null);
      return new Tls(context, dnsName(certificates(certificate)), ca);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException("the TLS files are not usable: " + e.getMessage(), e);
    }
  }

  /** Returns the name to expect of a host that is an address. */
  public Optional<String> nameInPlaceOf(String host) {
    return host.matches("[0-9.]+|.*:.*") ? name : Optional.empty();
  }

  /** Shakes hands over a connection to a host, and checks the name in its certificate. */
  public SSLSocket over(Socket plain, String host) throws IOException {
    SSLSocket socket =
        (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    nameInPlaceOf(host)
        .ifPresent(expected -> parameters.setServerNames(List.of(new SNIHostName(expected))));
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  private static Optional<String> dnsName(Certificate[] chain) throws GeneralSecurityException {
    return Stream.ofNullable(((X509Certificate) chain[0]).getSubjectAlternativeNames())
        .flatMap(Collection::stream)
        .filter(name -> name.get(0).equals(DNS_NAME))
        .map(name -> String.valueOf(name.get(1)).replace("*", "member"))
        .findFirst();
  }

  private static Certificate[] certificates(String pem) throws GeneralSecurityException {
    return CertificateFactory.getInstance("X.509")
        .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
        .toArray(new Certificate[0]);
  }

  private static PrivateKey privateKey(String pem) throws IOException {
    try (PEMParser parser = new PEMParser(new StringReader(pem))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
            instanceof PrivateKeyInfo key) {
          return new JcaPEMKeyConverter().getPrivateKey(key);
        }
      }
    }
    throw new IOException("the TLS key file holds no unencrypted private key");
  }
}
