package io.kbguard.it.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.Scratch;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** As the chart installs it, the server answers the API server and nobody else. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CallersIT {
  private static final ConditionFactory PATIENTLY =
      await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(250));
  private static final String REVIEW =
      """
      {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
       "uid": "made-up", "operation": "CREATE", "userInfo": {"username": "alice"},
       "object": {"kind": "%s", "metadata": {"name": "a", "namespace": "default"}}}}
      """;
  private static Release release;
  private static ApiServer api;

  @BeforeAll
  static void install() throws IOException {
    release = new Release();
    api = release.api();
    api.installCrds(Crd.values());
    release.add(1);
    PATIENTLY.until(() -> Traffic.createWorkload(api).statusCode() == 201);
  }

  @AfterAll
  static void stop() throws IOException {
    release.close();
  }

  /** Posts a made-up review to the Service, and returns the status of the answer. */
  private static int post(String path, String kind) throws IOException, GeneralSecurityException {
    String body = REVIEW.formatted(kind);
    String request =
        "POST %s HTTP/1.1\r\nHost: kbguard\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(path, body.length(), body);
    try (Socket socket = Traffic.connect(release, release.caBundle())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return Integer.parseInt(
          new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
    }
  }

  private static String pathOf(String webhook) {
    return api.get("validatingwebhookconfiguration,mutatingwebhookconfiguration", Chart.NAME)
        .get("items")
        .valueStream()
        .flatMap(each -> each.get("webhooks").valueStream())
        .filter(each -> each.get("name").asString().equals(webhook + ".kbguard.io"))
        .findFirst()
        .orElseThrow()
        .at("/clientConfig/service/path")
        .asString();
  }

  @ParameterizedTest
  @Order(1)
  @ValueSource(
      strings = {
        "/validate",
        "/mutate",
        "/guard",
        "/guard/0123456789012345678901234567890123456789"
      })
  void aStrangerIsTurnedAway(String path) throws Exception {
    assertThat(post(path, "Pod")).isEqualTo(403);
    assertThat(release.logs()).doesNotContain("made-up");
  }

  @Test
  @Order(2)
  void thePathThatAnOutageShowsServesForNothingElse() throws Exception {
    String shown = pathOf("workloads.required");
    assertThat(post(shown, "InstanceSet")).isEqualTo(200);
    assertThat(post(shown, "Pod")).isEqualTo(403);
    assertThat(post(shown.replace("/mutate", "/guard"), "InstanceSet")).isEqualTo(403);
    assertThat(release.logs() + release.replicas().get(0).metrics())
        .doesNotContain(shown.substring("/mutate/".length()));
  }

  @Test
  @Order(3)
  void noCallFailsWhileTheTokensChangeAndAnOldOneEnds() throws Exception {
    String first = pathOf("evictions.guard");
    assertThat(post(first, "Eviction")).isEqualTo(200);
    try (Traffic traffic = new Traffic(release)) {
      release.upgrade().orFail();
      traffic.awaitServed(any -> true);
      release.helm("rollback", Chart.NAME).orFail();
      traffic.awaitServed(any -> true);
      // As Argo CD does it.
      Chart rendered = Chart.render("ports: {webhook: %d}".formatted(release.balancer().port()));
      api.kubectlWithInput(
              rendered.manifests(".*WebhookConfiguration"),
              "apply",
              "--server-side",
              "--force-conflicts",
              "--field-manager=helm",
              "-f",
              "-")
          .orFail();
      traffic.awaitServed(any -> true);
    }
    PATIENTLY.until(() -> post(first, "Eviction") == 403);
  }

  /** A release that has plain paths gets the new image first, and the new chart after that. */
  @Test
  @Order(4)
  void noCallFailsOnTheWayFromPlainPaths() throws Exception {
    String plain =
        release.stored().manifests(".*WebhookConfiguration").replaceAll("/[a-z0-9]{40}\"", "\"");
    try (Traffic traffic = new Traffic(release)) {
      api.kubectlWithInput(plain, "apply", "--server-side", "--field-manager=helm", "-f", "-")
          .orFail();
      traffic.awaitServed(any -> true);
      Release.Replica checking = release.replicas().get(0);
      release.awaitReady(
          release.start(words -> words.filter(word -> !word.equals("--registered-paths"))));
      release.remove(checking);
      assertThat(post("/guard", "Eviction")).isEqualTo(200);

      release.upgrade().orFail();
      assertThat(pathOf("workloads.required")).isNotEqualTo("/mutate");
      traffic.awaitServed(any -> true);
    }
  }

  @Test
  @Order(5)
  void itHoldsWithACertificateFromASecretToo() throws Exception {
    Path folder = Scratch.folder("tls");
    api.get("-n", Chart.NAME, "secret/kbguard-certificates")
        .get("data")
        .forEachEntry(
            (name, data) ->
                Scratch.write(
                    folder.resolve(name),
                    new String(Base64.getDecoder().decode(data.asString()), UTF_8)));
    release.replicas().forEach(release::kill);
    release
        .upgrade(
            "--set=certificates.source=secret,certificates.secretName=own",
            "--set-file=certificates.caBundle=" + folder.resolve("ca.crt"))
        .orFail();
    release.awaitReady(
        release.start(
            words ->
                Stream.concat(
                    words,
                    Stream.of(
                        "--tls-cert=" + folder.resolve("tls.crt"),
                        "--tls-key=" + folder.resolve("tls.key")))));
    PATIENTLY.until(() -> Traffic.createWorkload(api).statusCode() == 201);
    assertThat(post("/guard", "Eviction")).isEqualTo(403);
  }
}
