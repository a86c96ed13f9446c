package io.kbguard.engines.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.probe.Tls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;

/** A self-signed certificate and its key, for a server and its clients alike. */
public record KeyFiles(Path store, Path certificate) {
  private static final String PASSWORD = "changeit";

  /** {@code names} are the subject's alternative names, as keytool takes them. */
  public static KeyFiles create(Path folder, String names) throws Exception {
    Files.createDirectories(folder);
    KeyFiles files = new KeyFiles(folder.resolve("member.p12"), folder.resolve("member.pem"));
    Process keytool =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keystore",
                files.store.toString(),
                "-storepass",
                PASSWORD,
                "-keyalg",
                "RSA",
                "-dname",
                "CN=zk",
                "-ext",
                "san=" + names)
            .start();
    assertThat(keytool.waitFor()).isZero();
    Files.writeString(
        files.certificate, pem("CERTIFICATE", files.load().getCertificate("mykey").getEncoded()));
    return files;
  }

  public String serverSettings() {
    return """
    secureClientPort=PORT
    secureClientPortAddress=127.0.0.1
    serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
    ssl.keyStore.location=%s
    ssl.keyStore.password=%s
    ssl.trustStore.location=%s
    """
        .formatted(store, PASSWORD, certificate);
  }

  public Tls tls() throws Exception {
    String own = Files.readString(certificate);
    byte[] key = load().getKey("mykey", PASSWORD.toCharArray()).getEncoded();
    return Tls.fromPem(own, own, pem("PRIVATE KEY", key));
  }

  private KeyStore load() throws Exception {
    return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
  }

  private static String pem(String type, byte[] bytes) {
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
        .formatted(type, Base64.getMimeEncoder().encodeToString(bytes));
  }
}
