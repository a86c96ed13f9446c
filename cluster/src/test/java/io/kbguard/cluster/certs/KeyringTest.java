package io.kbguard.cluster.certs;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.certs.Keyring.Wish;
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

class KeyringTest {
  private static final String HOST = "kbguard.kbguard.svc";
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private static void assertTrusts(Keyring trusting, Keyring served) throws Exception {
    served.serving().certificate().verify(served.authority().certificate().getPublicKey());
    assertThat(trusting.bundle()).contains(Credential.pem(served.authority().certificate()));
  }

  @Test
  void throughThreeYearsEachStepTrustsItsNeighboursAndNothingNearsExpiry() throws Exception {
    Keyring keyring = Keyring.fresh(HOST, START);
    Set<Credential> authorities = new HashSet<>();
    for (int day = 0; day < 3 * 365; day++) {
      Instant now = START.plus(Duration.ofDays(day));
      Keyring next = keyring.advance(HOST, now, true, Wish.NONE);
      if (!next.equals(keyring)) {
        assertTrusts(keyring, next);
        assertTrusts(next, keyring);
        assertThat(Keyring.of(next.files())).contains(next);
      }
      keyring = next;
      authorities.add(keyring.authority());
      // The chart's alert fires a week ahead.
      assertThat(List.of(keyring.serving().expiry(), keyring.authority().expiry()))
          .allMatch(now.plus(Duration.ofDays(7))::isBefore);
    }
    assertThat(authorities).hasSize(5);
  }

  /** A release wrote this Secret on a test's API server. Its keys have never guarded anything. */
  @Test
  void secretOfAnEarlierReleaseOpensAndIsKeptAsItIs() throws Exception {
    JsonNode secret =
        JsonMapper.shared().readTree(getClass().getResourceAsStream("secret-0.1.0.json"));
    Map<String, String> files = CertificateKeeper.files(secret);
    Keyring keyring = Keyring.of(files).orElseThrow();
    Instant nextDay = Api.createdAt(secret).plus(Duration.ofDays(1));
    assertThat(keyring.advance(HOST, nextDay, true, Wish.NONE).files()).isEqualTo(files);
    assertThat(keyring.bundle()).isEqualTo(files.get("ca.crt"));
  }

  @Test
  void newCaSignsNothingAndOldOneStaysUntilTheStepHasSettled() throws Exception {
    Keyring first = Keyring.fresh(HOST, START);
    Keyring announced = first.advance(HOST, START, true, Wish.CA);
    assertThat(announced.serving()).isEqualTo(first.serving());
    assertThat(announced.advance(HOST, START, false, Wish.CA)).isEqualTo(announced);

    Keyring promoted = announced.advance(HOST, START, true, Wish.NONE);
    assertThat(promoted.authority()).isEqualTo(announced.next().orElseThrow());
    assertThat(promoted.advance(HOST, START, false, Wish.NONE)).isEqualTo(promoted);
    assertThat(promoted.advance(HOST, START, true, Wish.NONE).bundle())
        .isEqualTo(Credential.pem(promoted.authority().certificate()));
  }

  @Test
  void clusterThatWasOffPastItsCaStartsAfresh() throws Exception {
    Instant later = START.plus(Duration.ofDays(400));
    Keyring next = Keyring.fresh(HOST, START).advance(HOST, later, false, Wish.NONE);
    assertThat(next.authority().expiry()).isAfter(later);
    assertThat(next.advance(HOST, later, true, Wish.NONE)).isEqualTo(next);
  }

  @Test
  void secretRestoredIntoAnotherNamespaceGetsACertificateForIt() throws Exception {
    Keyring next = Keyring.fresh("kbguard.old.svc", START).advance(HOST, START, false, Wish.NONE);
    assertThat(next.serving().names(HOST)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ca.crt", "ca.key", "tls.crt", "tls.key"})
  void fileThatIsMissingDamagedOrAnothersMakesNoKeyring(String name) throws Exception {
    Map<String, String> files = Keyring.fresh(HOST, START).files();
    files.put(name, Keyring.fresh(HOST, START).files().get(name));
    assertThat(Keyring.of(files)).isEmpty();
    files.put(name, "-----BEGIN CERTIFICATE-----\nAAA\n");
    assertThat(Keyring.of(files)).isEmpty();
    files.remove(name);
    assertThat(Keyring.of(files)).isEmpty();
  }
}
