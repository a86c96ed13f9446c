package io.kbguard.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

class ServedCertificateTest {
  private static final Instant FROM = Instant.parse("2030-01-01T00:00:00Z");
  private static final Instant UNTIL = Instant.parse("2030-02-01T00:00:00Z");

  private final ServedCertificate served = new ServedCertificate(new DefaultSslBundleRegistry());

  private void serveUntil(Instant end) throws Exception {
    KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();
    X500Principal name = new X500Principal("CN=test");
    var signed =
        new JcaX509v3CertificateBuilder(
                name, BigInteger.ONE, Date.from(FROM), Date.from(end), name, keys.getPublic())
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()));
    served.replace(
        List.of(new JcaX509CertificateConverter().getCertificate(signed)), keys.getPrivate());
  }

  @Test
  void certificateIsUnusableOutsideItsTimeUntilItIsReplaced() throws Exception {
    Instant later = UNTIL.plusSeconds(1);
    serveUntil(UNTIL);
    assertThat(served.expiry()).isEqualTo(UNTIL);
    assertThat(served.whyUnusable(UNTIL)).isEmpty();
    assertThat(served.whyUnusable(FROM.minusSeconds(1))).isPresent();
    assertThat(served.whyUnusable(later)).get().asString().contains("until " + UNTIL);

    serveUntil(later);
    assertThat(served.whyUnusable(later)).isEmpty();
  }
}
