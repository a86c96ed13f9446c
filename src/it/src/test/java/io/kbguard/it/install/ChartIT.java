package io.kbguard.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the chart's values make of its objects. */
class ChartIT {
  private static final String EVERYTHING =
      """
      rules: {mode: off, overrides: {join-deadlock: warn}, custom: {team.yaml: "rules: []"}}
      injection: {patterns: [zookeeper-, '^etcd-3\\.[0-9]+$', "it's \\"odd\\""]}
      guards: {mode: off, namespaces: {prod: enforce, lab: off}}
      ensembleNamespaces: [default]
      addonNamespaces: [default]
      networkPolicy: {enabled: true, metricsFrom: [{podSelector: {}}], egress: [{}]}
      monitoring: {dashboard: true}
      image: {digest: "sha256:%s"}
      imagePullSecrets: [{name: pull}]
      tolerations: [{operator: Exists}]
      runAsUser: null
      """
          .formatted("a".repeat(64));
  private static final Chart FULL = Chart.render(EVERYTHING);

  @Test
  void apiServerAcceptsEveryOptionalObject() {
    ApiServer api = ApiServer.shared();
    // The server's namespace may not exist here, and a dry run creates none.
    String manifests =
        FULL.manifests(".*").replace("\"namespace\":\"kbguard\"", "\"namespace\":\"default\"");
    assertThat(
            api.kubectlWithInput(manifests, "apply", "--dry-run=server", "-f", "-").orFail().out())
        .contains("networkpolicy", "configmap/kbguard-dashboard", "configmap/kbguard-rules");
  }

  /** The benchmarks measure the launcher. */
  @Test
  void serverGetsTheMemorySettingsOfTheLauncher() {
    JsonNode env = FULL.pod().at("/spec/containers/0/env");
    assertThat(Scratch.read(Tools.KBGUARD))
        .contains(env.at("/0/value").asString().split(" "))
        .contains(env.at("/1/name").asString() + "=" + env.at("/1/value").asString());
  }

  @Test
  void modesBecomeFlagsEvenWhereYamlReadsOffAsFalse() {
    assertThat(FULL.arguments())
        .contains("--rule=all=off", "--rule=join-deadlock=warn", "--inject=^etcd-3\\.[0-9]+$")
        .contains("--guards=off", "--guards-in=prod=enforce", "--guards-in=lab=off");
    assertThat(FULL.webhooks("/validate")).hasSize(1);
    assertThat(FULL.webhooks("/guard"))
        .isNotEmpty()
        .allSatisfy(
            webhook ->
                assertThat(webhook.at("/namespaceSelector/matchExpressions"))
                    .map(each -> each.get("operator").asString() + each.get("values"))
                    .containsExactly(
                        "NotIn[\"kbguard\",\"kube-system\",\"kube-public\",\"kube-node-lease\",\"lab\"]",
                        "In[\"default\"]",
                        "In[\"prod\"]"));
  }

  @Test
  void namedEnsembleNamespacesLeaveNoRightToASecretElsewhere() {
    List<JsonNode> everywhere =
        FULL.all("ClusterRoleBinding").stream()
            .map(binding -> binding.at("/roleRef/name"))
            .toList();
    assertThat(FULL.all("ClusterRole"))
        .filteredOn(role -> everywhere.contains(role.at("/metadata/name")))
        .singleElement()
        .asString()
        .doesNotContain("secrets", "leases");
  }

  @Test
  void withEveryPartOffOnlyWhatIsInjectedIsStillKeptWhole() {
    Chart chart =
        Chart.render(
            """
            rules: {mode: off}
            guards: {mode: off}
            injection: {enabled: false}
            audit: {enabled: false}
            """);
    assertThat(chart.all("ValidatingWebhookConfiguration")).isEmpty();
    assertThat(chart.arguments()).contains("--no-inject", "--audit-every=0s");
    assertThat(chart.manifests("MutatingWebhookConfiguration"))
        .contains("kbguard.io/injected")
        .doesNotContainPattern("kbguard.io/inject\\b");
  }

  @Test
  void certManagerFillsTheBundlesAndKbguardLosesThatRight() {
    Chart chart =
        Chart.render(
            "{certificates: {source: cert-manager}, monitoring: {serviceMonitor: true, alerts:"
                + " true}}");
    assertThat(chart.all(".*WebhookConfiguration"))
        .map(each -> each.at("/metadata/annotations/cert-manager.io~1inject-ca-from").asString())
        .containsExactly("kbguard/kbguard", "kbguard/kbguard");
    assertThat(chart.all("Certificate").get(0).at("/spec/secretName"))
        .isEqualTo(chart.pod().at("/spec/volumes/1/secret/secretName"));
    assertThat(chart.all("ClusterRole").get(0).get("rules"))
        .filteredOn(rule -> rule.toString().contains("webhookconfigurations"))
        .map(rule -> rule.get("verbs").toString())
        .containsExactly("[\"get\",\"list\",\"watch\"]");
    assertThat(chart.arguments()).contains("--registered-paths");
    assertThat(chart.all("PrometheusRule").get(0).at("/spec/groups/0/rules")).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "guards: {mode: strict}            | /guards/mode",
        "guard: {mode: warn}               | 'guard' not allowed",
        "certificates: {source: secret}    | /certificates/secretName",
        "kubeblocks: {version: 1.0}        | /kubeblocks/version",
        "addonNamespaces: [Not_A_Name]     | /addonNamespaces/0"
      },
      quoteCharacter = '`')
  void mistakeInTheValuesIsRefusedByItsPlace(String values, String place) {
    assertThat(Chart.template(values).failure()).contains(place);
  }

  @Test
  void itHasTheVersionOfTheImage() {
    assertThat(Chart.render("{}").pod().at("/spec/containers/0/image").asString())
        .isEqualTo("kbguard:" + System.getProperty("kbguard.version"));
  }
}
