package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Servers with other flags, roles and certificates. Nothing here depends on the CRDs. */
class ServerSetupIT {
  @Test
  void modesDecideWhatIsDeniedWarnedOfAndLeftOut() {
    ApiServer api = ApiServer.shared();
    String modes = "all=enforce,join-deadlock=warn,stale-peer-list=off";
    try (KbguardServer server = KbguardServer.start(api, "--kubeblocks=1.0", "--rule", modes)) {
      server.validating();
      Example chart = new Example(api, "deadlocked", "modes");
      assertThat(chart.install().orFail().err())
          .contains("kbguard error [join-deadlock]")
          .doesNotContain("stale-peer-list");
      assertThat(chart.editDefinition("container: zookeeper", "container: zk").upgrade().failure())
          .contains("denied the request: [missing-container]");
    }
  }

  @Test
  void soundAddonPassesKubectlInEitherOrderWithEveryRuleEnforced() {
    ApiServer api = ApiServer.shared();
    try (KbguardServer server =
        KbguardServer.start(api, "--kubeblocks=1.0", "--rule=all=enforce")) {
      server.validating();
      Example chart = new Example(api, "hscale-renderer", "ordered");
      String[] forward = {"cmpd.yaml", "cmpv.yaml", "renderer.yaml", "files.yaml"};
      String[] backward = {"files.yaml", "renderer.yaml", "cmpv.yaml", "cmpd.yaml"};
      api.apply(chart.render(backward)).orFail();

      // The stored ComponentVersion does not yet offer the new definition's service version.
      api.apply(chart.version("1.0.1").edit("Chart.yaml", "3.9.2", "3.9.3").render(forward))
          .orFail();
      api.apply(chart.version("1.0.2").edit("Chart.yaml", "3.9.3", "3.9.4").render(backward))
          .orFail();
      assertThat(chart.isStored()).isTrue();
    }
  }

  @Test
  void serverThatMayNotReadSecretsOrConfigMapsSaysSoAndStillDenies() {
    ApiServer api = ApiServer.shared();
    Path kubeconfig = Manual.kubeconfig(api, "narrow", "secrets", "configmaps", "deployments");
    try (KbguardServer server = KbguardServer.startAs(api, kubeconfig)) {
      server.validating();
      Example chart = new Example(api, "deadlocked", "narrow");
      assertThat(chart.install().orFail().err())
          .contains("cannot list Helm's records in the namespace default (kbguard's RBAC role")
          .contains("judged without the ConfigMap default/narrow-config");
      assertThat(chart.editDefinition("RuntimeReady", "Soon").upgrade().failure())
          .contains("denied the request: [precondition-invalid]");
      assertThat(server.log())
          .contains("Cannot watch the KubeBlocks Deployment")
          .contains("warnings webhook=\"validate\" verdict=\"denied\"");
    }
  }

  @Test
  void serverThatMayNotWatchIsUnreadyWithTheCauseAndStillTakesUpANewCertificate() {
    Path kubeconfig = Manual.kubeconfig(ApiServer.shared(), "blind", "customresourcedefinitions");
    Path folder = Scratch.folder("rotation");
    int port = Scratch.freePort();
    HttpRequest.Builder readyz =
        HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + "/readyz"));
    mount(Identity.shared(), folder);
    try (Daemon server =
        Program.of(Tools.KBGUARD, "serve", "--address", "127.0.0.1", "--port", port)
            .with("--tls-cert", folder.resolve("tls.crt"), "--tls-key", folder.resolve("tls.key"))
            .with("--kubeconfig", kubeconfig)
            .start(Scratch.folder("log").resolve("log"))) {
      server.awaitUntil(() -> Identity.shared().send(readyz).body().contains("cannot watch"));
      Identity next = Identity.create();
      mount(next, folder);
      server.awaitUntil(() -> next.send(readyz).statusCode() == 503);
      assertThat(next.send(readyz).body()).contains("customresourcedefinitions", "forbidden");
    }
  }

  private static void mount(Identity identity, Path folder) {
    Scratch.write(folder.resolve("tls.crt"), Scratch.read(identity.certificate()));
    Scratch.write(folder.resolve("tls.key"), Scratch.read(identity.key()));
  }
}
