package io.kbguard.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The life of one release, from before KubeBlocks until its uninstall. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OperationIT {
  private static final String SECRET = "secret/kbguard-certificates";
  private static final String MANAGER = "system:serviceaccount:kb-system:kubeblocks";
  private static final ConditionFactory PATIENTLY =
      await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(250));
  private static Release release;
  private static ApiServer api;

  @RegisterExtension
  static final TestWatcher LOGS =
      new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext context, Throwable cause) {
          release
              .logs()
              .lines()
              .filter(line -> !line.contains("/traffic"))
              .forEach(System.err::println);
        }
      };

  @BeforeAll
  static void install() throws IOException {
    release = new Release();
    api = release.api();
  }

  @AfterAll
  static void stop() throws IOException {
    release.close();
  }

  private static Result installAddon(String name, String example, boolean optIn) {
    return api.helm(
        "install",
        name,
        Tools.ROOT.resolve("examples").resolve(example),
        "--namespace=kb-system",
        "--set=name=" + name + ",inject=" + optIn);
  }

  private static Result createPod(String namespace, String name, String labels) {
    return api.apply(
        """
        apiVersion: v1
        kind: Pod
        metadata: {namespace: %s, name: %s, labels: {%s}}
        spec: {containers: [{name: main, image: example.invalid/main}]}
        """
            .formatted(namespace, name, labels));
  }

  private static long authorities() {
    return release.caBundle().lines().filter(line -> line.contains("BEGIN")).count();
  }

  private static List<Release.Replica> leaders() {
    return release.replicas().stream().filter(replica -> replica.is("leader")).toList();
  }

  @Test
  @Order(1)
  void replicasAreReadyOnlyWithACertificateAndNeedNoKubeBlocks() {
    release.kubectl("delete", SECRET).orFail();
    List<Release.Replica> replicas = List.of(release.start(), release.start());
    for (Release.Replica replica : replicas) {
      replica.process().awaitUntil(() -> replica.process().log().contains("is missing"));
      replica.process().awaitUntil(() -> replica.metrics().contains("kbguard_ready 0.0"));
    }
    release.upgrade("--install").orFail();
    replicas.forEach(release::awaitReady);

    api.installCrds(Crd.values());
    PATIENTLY.until(() -> Traffic.createWorkload(api).statusCode() == 201);
    assertThat(installAddon("broken", "deadlocked", false).failure())
        .contains("denied the request: [join-deadlock]");
    assertThat(installAddon("cured", "deadlocked", true).orFail().err()).doesNotContain("kbguard");
  }

  @Test
  @Order(2)
  void denialIsCountedByItsRuleAndLoggedAsOneLineOfJson() {
    assertThat(release.replicas().stream().flatMap(replica -> replica.metrics().lines()))
        .contains(
            "kbguard_rule_verdicts_total{engine=\"\",rule=\"join-deadlock\",verdict=\"denied\"}"
                + " 1.0");
    assertThat(release.logs().lines().map(JsonMapper.shared()::readTree))
        .filteredOn(line -> line.path("verdict").asString("").equals("denied"))
        .singleElement()
        .satisfies(
            line ->
                assertThat(Stream.of("webhook", "kind", "name", "user", "rule"))
                    .map(field -> line.get(field).asString())
                    .containsExactly(
                        "validate",
                        "ComponentDefinition",
                        "broken-1.0.0",
                        "admin",
                        "join-deadlock"));
  }

  @ParameterizedTest
  @Order(3)
  @CsvSource({
    "list, , secrets, , ",
    "watch, , secrets, , ",
    "list, , secrets, default, ",
    "watch, , secrets, kb-system, ",
    "list, , secrets, kbguard, ",
    "update, , secrets, kbguard, another",
    "create, , secrets, kbguard, ",
    "list, , configmaps, default, ",
    "list, , configmaps, kb-system, ",
    "create, , pods, default, ",
    "delete, , persistentvolumeclaims, default, ",
    "create, rbac.authorization.k8s.io, clusterrolebindings, , ",
    "patch, admissionregistration.k8s.io, mutatingwebhookconfigurations, , another",
    "create, admissionregistration.k8s.io, mutatingwebhookconfigurations, , kbguard",
    "patch, apps.kubeblocks.io, componentdefinitions, , ",
    "patch, apps.kubeblocks.io, clusters, default, ",
    "override, apps.kubeblocks.io, clusters, default, ",
    "create, operations.kubeblocks.io, opsrequests, default, ",
    "patch, apps, deployments, kbguard, kbguard"
  })
  void accountCannot(String verb, String group, String resource, String namespace, String name) {
    assertThat(accountMay("list", null, "secrets", "kb-system", null)).isTrue();
    assertThat(accountMay(verb, group, resource, namespace, name)).isFalse();
  }

  private static boolean accountMay(
      String verb, String group, String resource, String namespace, String name) {
    var review =
        new SubjectAccessReviewBuilder()
            .withNewSpec()
            .withUser("system:serviceaccount:kbguard:kbguard")
            .withGroups("system:serviceaccounts", "system:authenticated")
            .withNewResourceAttributes()
            .withVerb(verb)
            .withGroup(group)
            .withResource(resource)
            .withNamespace(namespace)
            .withName(name)
            .endResourceAttributes()
            .endSpec()
            .build();
    return api.client()
        .authorization()
        .v1()
        .subjectAccessReview()
        .create(review)
        .getStatus()
        .getAllowed();
  }

  @Test
  @Order(4)
  void noCallFailsThroughRotationsAnUpgradeAndARollingRestart() throws InterruptedException {
    try (Traffic traffic = new Traffic(release)) {
      X509Certificate first = traffic.awaitServed(any -> true);
      release.kubectl("annotate", SECRET, "kbguard.io/rotate=certificate").orFail();
      X509Certificate second = traffic.awaitServed(served -> !served.equals(first));
      assertThat(second.getIssuerX500Principal()).isEqualTo(first.getIssuerX500Principal());

      String oldBundle = release.caBundle();
      release.kubectl("annotate", SECRET, "kbguard.io/rotate=ca").orFail();
      X509Certificate third = traffic.awaitServed(served -> !served.equals(second));
      assertThat(third.getIssuerX500Principal()).isNotEqualTo(first.getIssuerX500Principal());
      PATIENTLY.until(() -> authorities() == 1);
      assertThat(release.caBundle()).isNotEqualTo(oldBundle);

      release.upgrade("--set=podLabels.round=second").orFail();
      for (Release.Replica old : release.replicas()) {
        release.add(1);
        release.remove(old);
      }
      traffic.awaitServed(third::equals);
    }
    assertThat(release.logs()).doesNotContain("PRIVATE KEY");
  }

  @Test
  @Order(5)
  void emptiedSecretAndBundleGetBackWhatTheyHeld() {
    String bundle = release.caBundle();
    JsonNode data = api.get("-n", Chart.NAME, SECRET).get("data");
    String remove = "--patch=[{\"op\": \"remove\", \"path\": \"%s\"}]";
    release.kubectl("patch", SECRET, "--type=json", remove.formatted("/data")).orFail();
    api.kubectl(
            "patch",
            "mutatingwebhookconfiguration/kbguard",
            "--type=json",
            remove.formatted("/webhooks/0/clientConfig/caBundle"))
        .orFail();
    PATIENTLY.ignoreExceptions().until(release::caBundle, bundle::equals);
    assertThat(api.get("-n", Chart.NAME, SECRET).get("data")).isEqualTo(data);
  }

  @Test
  @Order(6)
  void otherReplicaTakesOverFromOneThatIsKilled() {
    release.kill(PATIENTLY.until(OperationIT::leaders, elected -> elected.size() == 1).get(0));
    PATIENTLY.until(() -> leaders().size() == 1);
  }

  @Test
  @Order(7)
  void cachesAndElectionRecoverFromARestartOfTheApiServer() {
    api.restart();
    // Only a watch on versions, and one on definitions, can show it this release to complete.
    api.apply(
            """
            apiVersion: apps.kubeblocks.io/v1
            kind: ComponentVersion
            metadata: {name: early}
            spec:
              compatibilityRules: [{compDefs: [late-], releases: [only]}]
              releases: [{name: only, serviceVersion: 3.9.2, images: {zookeeper: zookeeper}}]
            """)
        .orFail();
    PATIENTLY.until(() -> Traffic.createWorkload(api).statusCode() == 201);
    installAddon("late", "deadlocked", true).orFail();
    PATIENTLY.until(
        () -> api.get("componentversion/early").at("/spec/releases/0/images").has("kbguard-join"));
    PATIENTLY.until(() -> leaders().size() == 1 && leaders().get(0).is("ready"));
  }

  @Test
  @Order(8)
  void withNoReplicaOnlyWhatNeedsTheJoinStepIsRefused() {
    String member = "kbguard.io/injected: 'true', app.kubernetes.io/managed-by: kubeblocks";
    String workload =
        """
        apiVersion: workloads.kubeblocks.io/v1
        kind: InstanceSet
        metadata: {name: store, labels: {kbguard.io/injected: "true"}}
        spec: {replicas: %d, selector: {}, template: {}}
        """;
    String cluster =
        """
        apiVersion: apps.kubeblocks.io/v1
        kind: Cluster
        metadata: {name: store, annotations: {%s}}
        spec: {terminationPolicy: Delete, componentSpecs: [{name: main, replicas: %d}]}
        """;
    api.apply(workload.formatted(3) + "---\n" + cluster.formatted("", 3)).orFail();
    release.replicas().forEach(release::kill);

    ObjectNode own =
        ((ObjectNode) release.stored().pod()).put("apiVersion", "v1").put("kind", "Pod");
    own.withObject("/metadata").put("name", "own").put("namespace", Chart.NAME);
    api.apply(own.toString()).orFail();
    createPod("kube-system", "system", "").orFail();
    createPod("default", "unrelated", "").orFail();
    installAddon("unrelated", "fixed", false).orFail();

    api.apply(workload.formatted(0)).orFail();
    createPod("default", "store-0", member).orFail();
    api.kubectl("delete", "pod/store-0", "--as", MANAGER, "--as-group=system:masters").orFail();
    createPod("default", "store-0", member).orFail();
    String eviction = "{apiVersion: policy/v1, kind: Eviction, metadata: {name: store-0}}";
    assertThat(api.post("/api/v1/namespaces/default/pods/store-0/eviction", eviction).statusCode())
        .isEqualTo(201);
    api.apply(cluster.formatted("kbguard.io/override: on call", 1)).orFail();
    api.kubectl("label", "componentdefinition/cured-1.0.0", "componentversion/cured", "a=b")
        .orFail();
    api.helm("uninstall", "late", "--namespace=kb-system").orFail();

    assertThat(installAddon("needy", "deadlocked", true).failure())
        .contains("definitions.required.kbguard.io");
    assertThat(api.helm("rollback", "cured", 1, "--namespace=kb-system").failure())
        .contains("definitions.required.kbguard.io", "versions.required.kbguard.io");
    assertThat(Traffic.createWorkload(api).body()).contains("workloads.required.kbguard.io");
  }

  @Test
  @Order(9)
  void documentedCommandSwitchesItOffAndAnUpgradeOnAgain() {
    String command =
        "kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration kbguard";
    assertThat(Scratch.read(Tools.ROOT.resolve("docs/operations.md"))).contains(command);
    api.kubectl(Stream.of(command.split(" ")).skip(1).toArray()).orFail();
    PATIENTLY.until(() -> Traffic.createWorkload(api).statusCode() == 201);
    release.upgrade("--install").orFail();
    PATIENTLY.until(() -> Traffic.createWorkload(api).statusCode() == 500);
  }

  @Test
  @Order(10)
  void uninstallRefusesWhileADefinitionIsInjectedAndThenLeavesNoWebhook() {
    Result refused = release.uninstall();
    assertThat(refused.failure()).contains("  cured-1.0.0\n").doesNotContain("unrelated");
    assertThat(webhookConfigurations()).hasSize(2);
    release.helm("rollback", Chart.NAME).orFail();

    api.helm("uninstall", "cured", "--namespace=kb-system").orFail();
    release.uninstall().orFail();
    assertThat(webhookConfigurations()).isEmpty();
    api.kubectl("get", "namespace", "kb-system").orFail();
  }

  @Test
  @Order(11)
  void uninstallCanBeForced() {
    String injected =
        Program.of(Tools.KBGUARD, "inject", "-")
            .input(
                api.helm("template", Tools.ROOT.resolve("examples/deadlocked"), "--set=inject=true")
                    .orFail()
                    .out())
            .run()
            .orFail()
            .out();
    api.apply(injected).orFail();
    release.upgrade("--install").orFail();
    release.helm("uninstall", Chart.NAME, "--no-hooks").orFail();
    assertThat(webhookConfigurations()).isEmpty();
  }

  private static JsonNode webhookConfigurations() {
    return api.get("validatingwebhookconfigurations,mutatingwebhookconfigurations").get("items");
  }
}
