package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.cluster.Unresolved;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.parameters.ParametersDefinition;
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
  public static final String ID = "not-checked";

  @Override
  public String id() {
    return ID;
  }

  @Override
  public boolean covers(Resource unreadable) {
    return unreadable.isLegacy();
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Node apiVersion = resource.node().get("apiVersion");
    if (resource.isLegacy()
        && (resource.kindName().startsWith("Component") || resource.isWrittenByUsers())) {
      findings
          .add(
              Severity.NOTE,
              Place.of(apiVersion),
              "this %s was not checked: `%s` is the API of KubeBlocks 0.9",
              resource.kindName(),
              apiVersion.text())
          .effect("its defects, if it has any, are not reported")
          .help(
              "move it to `"
                  + ResourceKind.named(resource.kindName()).orElseThrow().apiVersion()
                  + "`");
    }
    checkScripts(EntryPoints.of(resource, addon), findings);
    if (resource.is(ResourceKind.PARAMETERS_DEFINITION)) {
      ParametersDefinition definition = new ParametersDefinition(resource, addon);
      definition
          .schema()
          .fault()
          .filter(fault -> !fault.isInvalid())
          .ifPresent(
              fault ->
                  findings
                      .add(
                          Severity.NOTE,
                          fault.placeIn(definition.cue()),
                          "the CUE schema was not checked: %s",
                          String.valueOf(fault.getMessage()))
                      .effect("a defect in the schema would not be found")
                      .help("check it with `cue vet`"));
    }
    // In a cluster, all that there is to see is in sight.
    if (addon.scope() != AddonScope.CLUSTER) {
      Unresolved.nameIn(resource, addon)
          .ifPresent(
              name ->
                  findings
                      .add(
                          Severity.NOTE,
                          Place.of(name),
                          "this %s was not checked against `%s`, which is not among the inputs",
                          resource.kindName(),
                          name.text())
                      .effect(
                          "a name or a version that the addon does not offer would not be found")
                      .help(
                          name.key().equals("clusterName")
                              ? "check it together with its Cluster, and give their addon with"
                                  + " `--addons PATH`"
                              : "give its addon with `--addons PATH`"));
    }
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
