package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Finding;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One ZooKeeper addon that waits for RuntimeReady, with each thing that may refresh its peers. */
class PeerFileRefreshTest {
  private static final String ADDON =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: store-1.0.0}
      spec:
        vars: [{name: PEERS, valueFrom: {componentVarRef: {podFQDNs: Required}}}]
        configs: [{name: peers, template: files, volumeName: config, externalManaged: %s}]
        runtime:
          initContainers: [{name: %s}]
          containers:
            - {name: store, image: "zookeeper:3.9", volumeMounts: [{name: config, mountPath: /conf}]}
        lifecycleActions:
          memberJoin: {preCondition: RuntimeReady}
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: files}
      data:
        peers.cfg: '{{ range $i, $h := splitList "," .PEERS }}server.{{ $i }}={{ $h }}{{ end }}'
        zoo.cfg: tickTime=2000
      ---
      """;

  @ParameterizedTest(name = "{0}, {1}: {2}")
  @CsvSource({
    "1.0, nothing, error",
    "1.1, nothing, error",
    "1.2, nothing, error",
    "v1.2.0-alpha.3, nothing, error",
    "1.0, hscale, none",
    "1.1, hscale, none",
    "v1.1.0-beta.7, hscale, none",
    "1.2, hscale, error",
    "1.0, hscale on the other file, none",
    "1.0, vscale, error",
    "1.0, hscale for another definition, error",
    "1.0, hscale for another template, error",
    "1.1, parameters, error",
    "1.2, parameters, error",
    "v1.2.0-alpha.2, parameters, error",
    "v1.2.0-alpha.3, parameters, warning",
    "v1.2.0, parameters, warning",
    "v1.2.0, parameters for another template, error",
  })
  void verdictDependsOnTheTargetAndTheRenderer(String target, String extra, String verdict)
      throws SyntaxException {
    String yaml = ADDON.formatted(true, "setup") + object(extra);

    assertThat(verdict(yaml, target, AddonScope.WHOLE)).isEqualTo(verdict);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.0", "1.1", "1.2"})
  void aFileThatKubeBlocksOwnsIsSound(String target) throws SyntaxException {
    assertThat(verdict(ADDON.formatted(false, "setup"), target, AddonScope.WHOLE))
        .isEqualTo("none");
  }

  @Test
  void theJoinStepCuresTheDeadlockAndTheStaleList() throws SyntaxException {
    assertThat(check(ADDON.formatted(true, "setup"), "1.2", AddonScope.WHOLE))
        .extracting(Finding::rule)
        .contains("join-deadlock", "stale-peer-list");
    assertThat(check(ADDON.formatted(true, "kbguard-join"), "1.2", AddonScope.WHOLE))
        .extracting(Finding::rule)
        .doesNotContain("join-deadlock", "stale-peer-list");
  }

  @ParameterizedTest
  @CsvSource({"1.0, CLUSTER, warning", "1.1, EXCERPT, warning", "1.2, CLUSTER, error"})
  void anUnseenRendererSoftensTheVerdictOnlyWhereOneWouldHelp(
      String target, AddonScope scope, String verdict) throws SyntaxException {
    assertThat(verdict(ADDON.formatted(true, "setup"), target, scope)).isEqualTo(verdict);
  }

  @Test
  void theFindingHoldsTheCycleAndTheWaysOut() throws SyntaxException {
    Finding finding = check(ADDON.formatted(true, "setup"), "1.1", AddonScope.WHOLE).get(0);

    assertThat(String.join("\n", finding.chain()))
        .containsSubsequence(
            "RuntimeReady", "until its engine runs", "peers.cfg", "only memberJoin");
    assertThat(finding.effect()).contains("not in the peer list");
    assertThat(finding.help()).contains("externalManaged", "hscale", "join step");
  }

  private static String object(String name) {
    String renderer =
        "kind: ParamConfigRenderer\n"
            + "spec: {componentDef: %s, configs: [{%s, reRenderResourceTypes: [%s]}]}";
    String parameters = "kind: ParametersDefinition\nspec: {componentDef: store, templateName: %s}";
    String body =
        switch (name) {
          case "hscale", "vscale" -> renderer.formatted("store-1.0.0", "name: peers.cfg", name);
          case "hscale on the other file" ->
              renderer.formatted("store-1.0.0", "name: zoo.cfg", "hscale");
          case "hscale for another definition" ->
              renderer.formatted("other", "name: peers.cfg", "hscale");
          case "hscale for another template" ->
              renderer.formatted("store-1.0.0", "name: peers.cfg, templateName: logs", "hscale");
          case "parameters" -> parameters.formatted("peers");
          case "parameters for another template" -> parameters.formatted("logs");
          default -> "kind: Other";
        };
    return "apiVersion: parameters.kubeblocks.io/v1alpha1\nmetadata: {name: extra}\n" + body;
  }

  private static String verdict(String yaml, String target, AddonScope scope)
      throws SyntaxException {
    return Verdicts.of(check(yaml, target, scope));
  }

  private static List<Finding> check(String yaml, String target, AddonScope scope)
      throws SyntaxException {
    return Verdicts.check(Documents.read(yaml), target, scope);
  }
}
