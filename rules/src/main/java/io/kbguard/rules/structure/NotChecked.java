package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Says what the other rules could not look at, so that silence is not taken for a pass. */
public final class NotChecked implements Rule {
  @Override
  public String id() {
    return "not-checked";
  }

  @Override
  public boolean covers(Resource unreadable) {
    return unreadable.isLegacy();
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Node apiVersion = resource.node().get("apiVersion");
    if (resource.isLegacy() && resource.kindName().startsWith("Component")) {
      findings
          .add(
              Severity.NOTE,
              Place.of(apiVersion),
              "this %s was not checked: `%s` is the API of KubeBlocks 0.9",
              resource.kindName(),
              apiVersion.text())
          .effect("its defects, if it has any, are not reported")
          .help("move it to `apps.kubeblocks.io/v1`");
    }
    checkScripts(EntryPoints.of(resource, addon), findings);
  }

  private static void checkScripts(List<EntryPoint> entries, FindingCollector findings) {
    Set<Node> reported = new HashSet<>();
    for (Place gap : entries.stream().flatMap(entry -> entry.trace().gaps().stream()).toList()) {
      if (reported.add(gap.node())) {
        findings
            .add(
                Severity.NOTE,
                gap,
                "%s was not analysed in full: %s",
                gap.node().key().isEmpty() ? "an inline script" : "`" + gap.node().key() + "`",
                gap.part() == Place.Portion.KEY
                    ? "its calls are too many or too deep"
                    : gap.node().text().length() > Script.LONGEST
                        ? "it is longer than 1 MiB"
                        : "the shell parser cannot read this part")
            .effect("a defect in this part would not be found")
            .help("read it yourself; the script may well be valid");
      }
    }
  }
}
