package io.kbguard.it.conformance;

import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.Image;
import io.kbguard.it.pods.Images;
import io.kbguard.it.pods.PodRunner;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Stand-ins for the images of upstream's pods, from which KubeBlocks' agent can report. */
final class AddonImages {
  private static final String KUBECONFIG = "/opt/kubeblocks/kubeconfig";
  // It stands in for the sidecar that reloads parameters, which no scenario changes in that way.
  private static final String IDLE = "/opt/kubeblocks/idle";
  private static final Map<Map<String, String>, Path> FOLDERS = new ConcurrentHashMap<>();

  private final ControlPlane plane;
  private final Function<String, Image> engines;
  private final Path kubeconfig = Scratch.folder("agent").resolve("kubeconfig");

  AddonImages(ControlPlane plane, Function<String, Image> engines) {
    this.plane = plane;
    this.engines = engines;
  }

  /** Pods have no service account token, so each gets the agent's account as a kubeconfig. */
  void connect(PodRunner runner) {
    Scratch.write(
        kubeconfig,
        """
        current-context: it
        contexts: [{name: it, context: {cluster: it, user: it}}]
        users: [{name: it, user: {token: "%s"}}]
        clusters:
          - name: it
            cluster: {server: "https://%s:%d", tls-server-name: 127.0.0.1, certificate-authority-data: "%s"}
        """
            .formatted(
                plane.api().tokenOf(Manager.NAMESPACE, "kbagent"),
                runner.hostAddress(),
                runner.expose(plane.api().port()),
                Identity.shared().caBundle()));
  }

  Image byName(String name) {
    Image image;
    if (plane.toolsImages().containsKey(name)) {
      // An init container copies /bin/kbagent with `cp -r`, which keeps it a link.
      image = withOnly(Map.of("kbagent", agentOf(name), "reloader", IDLE));
    } else if (name.contains("/bash-busybox:")) {
      // etcd's addon copies all of /bin to the data volume.
      image = withOnly(Map.of("bash", "/usr/bin/bash"));
    } else if (plane.kbguardImages().containsKey(name)) {
      image =
          Images.kbguard(Tools.launcherOf(plane.kbguardImages().get(name)).getParent().getParent());
    } else {
      image = engines.apply(name);
    }
    for (var tools : plane.toolsImages().entrySet()) {
      image = image.bind(agentOf(tools.getKey()), tools.getValue().agent());
    }
    return image
        .script(IDLE, "#!/bin/sh\nexec sleep infinity\n")
        .bind(KUBECONFIG, kubeconfig)
        .env("KUBECONFIG", KUBECONFIG);
  }

  private static String agentOf(String toolsImage) {
    return "/opt/kubeblocks/kbagent-" + toolsImage.substring(toolsImage.lastIndexOf(':') + 1);
  }

  /** Returns an image whose /bin has only a shell and some links, by their names. */
  static Image withOnly(Map<String, String> links) {
    return Image.base().bind("/bin", FOLDERS.computeIfAbsent(links, AddonImages::folderOf));
  }

  private static Path folderOf(Map<String, String> links) {
    Path folder = Scratch.folder("bin");
    links.forEach((link, to) -> Program.of("ln", "-s", to, folder.resolve(link)).run().orFail());
    Program.of("ln", "-s", "/usr/bin/sh", folder).run().orFail();
    Program.of("chmod", "755", folder).run().orFail();
    return folder;
  }
}
