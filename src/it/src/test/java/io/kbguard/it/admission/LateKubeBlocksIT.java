package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.KbguardServer;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A cluster that gets kbguard first, and KubeBlocks later. */
class LateKubeBlocksIT {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Test
  void serverThatStartsBeforeKubeBlocksFollowsItsCrdsAndItsVersion() {
    try (ApiServer api = ApiServer.bare();
        KbguardServer server = KbguardServer.start(api)) {
      server.validating();
      api.installCrds(Crd.COMPONENT_DEFINITION, Crd.COMPONENT_VERSION, Crd.PARAM_CONFIG_RENDERER);
      assertThat(new Example(api, "deadlocked", "early").install().failure())
          .contains("denied the request: [join-deadlock]", "KubeBlocks " + lineOfCrds());

      Example chart = new Example(api, "hscale-renderer", "late");
      api.apply(chart.render("files.yaml", "cmpv.yaml", "renderer.yaml")).orFail();
      String definition = chart.render("cmpd.yaml");
      Supplier<String> answer =
          () -> api.kubectlWithInput(definition, "create", "--dry-run=server", "-f", "-").text();

      Manager.install(api, "1.2.0-alpha.1");
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(answer.get())
                      .contains("denied the request: [join-deadlock]", "v1.2.0-alpha.1"));
      Manager.install(api, "1.0.2");
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () -> assertThat(answer.get()).contains("created").doesNotContain("kbguard"));
    }
  }

  /** Open CRDs show no line, which leaves the chart's own. Upstream's are named by their folder. */
  private static String lineOfCrds() {
    return Crd.upstream()
        .map(folder -> folder.getFileName().toString().replace("main", "1.2"))
        .orElse("1.0");
  }
}
