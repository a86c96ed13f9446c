package io.kbguard.cluster.certs;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.certs.CertificateSecret.Rotation;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class CertificateSecretTest {
  private static final String HOST = "kbguard.kbguard.svc";
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private static void assertTrusts(CertificateSecret trusting, CertificateSecret served)
      throws Exception {
    served.serving().certificate().verify(served.authority().certificate().getPublicKey());
    assertThat(trusting.bundle()).contains(CertificateAndKey.pem(served.authority().certificate()));
  }

  @Test
  void throughThreeYearsEachStepTrustsItsNeighboursAndNothingNearsExpiry() throws Exception {
    CertificateSecret certificates = CertificateSecret.fresh(HOST, START);
    Set<CertificateAndKey> authorities = new HashSet<>();
    for (int day = 0; day < 3 * 365; day++) {
      Instant now = START.plus(Duration.ofDays(day));
      CertificateSecret next = certificates.advance(HOST, now, true, Rotation.NONE);
      if (!next.equals(certificates)) {
        assertTrusts(certificates, next);
        assertTrusts(next, certificates);
        assertThat(CertificateSecret.of(next.files())).contains(next);
      }
      certificates = next;
      authorities.add(certificates.authority());
      // The chart's alert fires a week ahead.
      assertThat(List.of(certificates.serving().expiry(), certificates.authority().expiry()))
          .allMatch(now.plus(Duration.ofDays(7))::isBefore);
    }
    assertThat(authorities).hasSize(5);
  }

  /** A release wrote this Secret on a test's API server. Its keys have never guarded anything. */
  @Test
  void secretOfAnEarlierReleaseOpensAndIsKeptAsItIs() throws Exception {
    JsonNode secret =
        JsonMapper.shared().readTree(getClass().getResourceAsStream("secret-0.1.0.json"));
    Map<String, String> files = CertificateReconciler.files(secret);
    CertificateSecret certificates = CertificateSecret.of(files).orElseThrow();
    Instant nextDay = Api.createdAt(secret).plus(Duration.ofDays(1));
    assertThat(certificates.advance(HOST, nextDay, true, Rotation.NONE).files()).isEqualTo(files);
    assertThat(certificates.bundle()).isEqualTo(files.get("ca.crt"));
  }

  @Test
  void newCaSignsNothingAndOldOneStaysUntilTheStepHasSettled() throws Exception {
    CertificateSecret first = CertificateSecret.fresh(HOST, START);
    CertificateSecret announced = first.advance(HOST, START, true, Rotation.CA);
    assertThat(announced.serving()).isEqualTo(first.serving());
    assertThat(announced.advance(HOST, START, false, Rotation.CA)).isEqualTo(announced);

    CertificateSecret promoted = announced.advance(HOST, START, true, Rotation.NONE);
    assertThat(promoted.authority()).isEqualTo(announced.next().orElseThrow());
    assertThat(promoted.advance(HOST, START, false, Rotation.NONE)).isEqualTo(promoted);
    assertThat(promoted.advance(HOST, START, true, Rotation.NONE).bundle())
        .isEqualTo(CertificateAndKey.pem(promoted.authority().certificate()));
  }

  @Test
  void clusterThatWasOffPastItsCaStartsAfresh() throws Exception {
    Instant later = START.plus(Duration.ofDays(400));
    CertificateSecret next =
        CertificateSecret.fresh(HOST, START).advance(HOST, later, false, Rotation.NONE);
    assertThat(next.authority().expiry()).isAfter(later);
    assertThat(next.advance(HOST, later, true, Rotation.NONE)).isEqualTo(next);
  }

  @Test
  void secretRestoredIntoAnotherNamespaceGetsACertificateForIt() throws Exception {
    CertificateSecret next =
        CertificateSecret.fresh("kbguard.old.svc", START)
            .advance(HOST, START, false, Rotation.NONE);
    assertThat(next.serving().names(HOST)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ca.crt", "ca.key", "tls.crt", "tls.key"})
  void fileThatIsMissingDamagedOrAnothersMakesNoKeyring(String name) throws Exception {
    Map<String, String> files = CertificateSecret.fresh(HOST, START).files();
    files.put(name, CertificateSecret.fresh(HOST, START).files().get(name));
    assertThat(CertificateSecret.of(files)).isEmpty();
    files.put(name, "-----BEGIN CERTIFICATE-----\nAAA\n");
    assertThat(CertificateSecret.of(files)).isEmpty();
    files.remove(name);
    assertThat(CertificateSecret.of(files)).isEmpty();
  }
}
