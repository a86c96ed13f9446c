package io.kbguard.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** The image and the chart under a real kubelet. It is skipped where there is no Docker. */
class K3sIT {
  private Path kubeconfig;

  private Result run(String tool, Object... arguments) {
    return Program.of(Tools.find(tool), "--kubeconfig", kubeconfig)
        .with(arguments)
        .limit(Duration.ofMinutes(6))
        .run();
  }

  private Result installAddon(String name, boolean optIn) {
    Path chart = Tools.ROOT.resolve("examples/deadlocked");
    return run(
        "helm",
        "install",
        name,
        chart,
        "-n",
        "kb-system",
        "--set",
        "name=" + name + ",inject=" + optIn);
  }

  @Test
  void chartInstallsJudgesAndUninstalls() {
    assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "there is no Docker");
    try (K3sContainer k3s = new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.1-k3s1"))) {
      // k3s imports what it finds in this folder.
      k3s.withCopyFileToContainer(
              MountableFile.forHostPath(ImageIT.TAR),
              "/var/lib/rancher/k3s/agent/images/kbguard.tar")
          .start();
      Path folder = Scratch.folder("k3s");
      kubeconfig = Scratch.write(folder.resolve("kubeconfig"), k3s.getKubeConfigYaml());
      run("kubectl", "create", "namespace", Chart.NAME).orFail();
      run(
              "kubectl",
              "label",
              "namespace",
              Chart.NAME,
              "pod-security.kubernetes.io/enforce=restricted")
          .orFail();
      run(
              "helm",
              "install",
              Chart.NAME,
              Chart.FOLDER,
              "-n",
              Chart.NAME,
              "--wait",
              "--set=image.pullPolicy=Never")
          .orFail();

      Path crds = Scratch.write(folder.resolve("crds.yaml"), ApiServer.manifestsOf(Crd.values()));
      run("kubectl", "create", "-f", crds).orFail();
      run("kubectl", "wait", "--for=condition=Established", "-f", crds).orFail();
      assertThat(installAddon("broken", false).failure()).contains("[join-deadlock]");
      installAddon("cured", true).orFail();

      assertThat(run("helm", "uninstall", Chart.NAME, "-n", Chart.NAME).failure())
          .contains("cured-1.0.0");
      run("helm", "uninstall", "cured", "-n", "kb-system").orFail();
      run("helm", "uninstall", Chart.NAME, "-n", Chart.NAME).orFail();
      assertThat(
              run("kubectl", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations")
                  .orFail()
                  .out())
          .doesNotContain(Chart.NAME);
    }
  }
}
