package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The manifests that docs/admission.md gives to users. */
final class Manual {
  private Manual() {}

  static String manifest(String kind) {
    return Pattern.compile("(?s)```yaml\n(.*?)```")
        .matcher(Scratch.read(Tools.ROOT.resolve("docs/admission.md")))
        .results()
        .map(block -> block.group(1))
        .filter(yaml -> yaml.contains("\nkind: " + kind + "\n"))
        .findFirst()
        .orElseThrow();
  }

  /** Returns a kubeconfig with the documented role, less the resources that are withheld. */
  static Path kubeconfig(ApiServer api, String role, String... withheld) {
    String yaml = manifest("ClusterRole").replace("kbguard-validate", role);
    for (String resource : withheld) {
      assertThat(yaml).contains("[" + resource + "]");
      yaml = yaml.replace("[" + resource + "]", "[nothings]");
    }
    api.apply(yaml).orFail();
    return api.kubeconfigOfRole(role);
  }
}
