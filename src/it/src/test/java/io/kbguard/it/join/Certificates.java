package io.kbguard.it.join;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;

/** One certificate for all pods of a Component. As KubeBlocks' own, it names no pod's address. */
record Certificates(Path folder) {
  private static final String PASSWORD = "for-tests";

  static Certificates issue(String domain) {
    Certificates issued = new Certificates(Scratch.folder("certificates"));
    Scratch.write(
        issued.folder.resolve("extensions"),
        "subjectAltName=DNS:localhost,IP:127.0.0.1,DNS:*."
            + domain
            + "\nextendedKeyUsage=serverAuth,clientAuth\n");
    issued.openssl(
        "req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -subj /CN=authority");
    issued.openssl("genrsa -traditional -out key.pem 2048");
    issued.openssl("req -new -key key.pem -out request -subj /CN=peer");
    issued.openssl(
        "x509 -req -in request -CA ca.pem -CAkey ca.key -set_serial 2 -extfile extensions -out"
            + " cert.pem");
    issued.openssl(
        "pkcs12 -export -in cert.pem -inkey key.pem -out store.p12 -passout pass:" + PASSWORD);
    return issued;
  }

  private void openssl(String arguments) {
    Program.of(Tools.find("openssl"))
        .with((Object[]) arguments.split(" "))
        .in(folder)
        .run()
        .orFail();
  }

  Map<String, String> files() {
    return Stream.of("ca.pem", "cert.pem", "key.pem")
        .collect(Collectors.toMap(name -> name, name -> Scratch.read(folder.resolve(name))));
  }

  /** Presents the certificate, and accepts only a server that presents the same. */
  SSLContext client() {
    try (InputStream pem = Files.newInputStream(folder.resolve("cert.pem"))) {
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(
          KeyStore.getInstance(folder.resolve("store.p12").toFile(), PASSWORD.toCharArray()),
          PASSWORD.toCharArray());
      var own = (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), new TrustManager[] {new Pinned(own)}, null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Trusts one certificate at any address, because the tests cannot resolve pods' names. */
  private static final class Pinned extends X509ExtendedTrustManager {
    private final X509Certificate expected;

    Pinned(X509Certificate expected) {
      this.expected = expected;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      if (!chain[0].equals(expected)) {
        throw new CertificateException("not the Component's certificate");
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkServerTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
