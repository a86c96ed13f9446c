package io.kbguard.it.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.cluster.api.Api;
import io.kbguard.it.guard.RunningEtcd;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One cluster's life, in order: KubeBlocks arrives, then an addon, then kbguard, then the reports'
 * CRDs. The server runs as the chart's account, and the command with the role from the manual.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AuditIT {
  private static final String REPORT_CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: %1$s.wgpolicyk8s.io}
      spec:
        group: wgpolicyk8s.io
        names: {plural: %1$s, kind: %2$s}
        scope: %3$s
        versions:
          - name: v1alpha2
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      ---
      """;
  private static final String ADDON_REPORT = "kbguard-componentdefinition-zookeeper-1.0.0";

  private static final String NO_REPLY = "cannot ask the API server: it does not reply in time";

  private static ApiServer api;
  private static Path reader;
  private static RunningEtcd etcd;
  private static KbguardServer server;

  @BeforeAll
  static void start() {
    api = ApiServer.bare();
    String manual = Scratch.read(Tools.ROOT.resolve("docs/audit.md"));
    api.apply(manual.split("```yaml\n")[1].split("```")[0]).orFail();
    reader = api.kubeconfigOfRole("kbguard-audit");
  }

  @AfterAll
  static void stop() {
    Optional.ofNullable(server).ifPresent(KbguardServer::stop);
    Optional.ofNullable(etcd).ifPresent(RunningEtcd::close);
    api.close();
  }

  private static Result audit(Path kubeconfig, Object... flags) {
    return Program.of(Tools.KBGUARD, "audit", "--dial=direct", "--kubeconfig", kubeconfig)
        .with(flags)
        .run();
  }

  private static List<JsonNode> list(String group, String kind, boolean namespaced) {
    var type = Api.type(group, group.isEmpty() ? "v1" : "v1alpha2", kind, namespaced);
    return api.client().genericKubernetesResources(type).inAnyNamespace().list().getItems().stream()
        .map(each -> api.client().getKubernetesSerialization().convertValue(each, JsonNode.class))
        .toList();
  }

  private static List<JsonNode> reports(boolean namespaced) {
    return list("wgpolicyk8s.io", namespaced ? "PolicyReport" : "ClusterPolicyReport", namespaced);
  }

  private static JsonNode clusterReport(String name) {
    return reports(false).stream()
        .filter(report -> Api.nameOf(report).equals(name))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Returns each result of the namespaced reports as its object's kind, its policy and its cause.
   */
  private static List<String> results() {
    List<String> lines = new ArrayList<>();
    for (JsonNode report : reports(true)) {
      for (JsonNode result : report.path("results")) {
        lines.add(
            String.join(
                    " ",
                    report.at("/scope/kind").asString(),
                    result.path("policy").asString(),
                    result.at("/properties/cause").asString(""))
                .strip());
      }
    }
    return lines;
  }

  private static List<String> events(String reason) {
    return list("", "Event", true).stream()
        .filter(event -> event.path("reason").asString("").equals(reason))
        .map(event -> event.path("message").asString())
        .toList();
  }

  private static void eventually(Runnable assertion) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(300))
        .ignoreExceptions()
        .untilAsserted(assertion::run);
  }

  private static long audits() {
    return server.log().lines().filter(line -> line.contains("Audited ")).count();
  }

  @Test
  @Order(1)
  void aClusterWithoutKubeBlocksIsNotCalledClean() {
    Result result = audit(reader);

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains("does not have KubeBlocks");
  }

  @Test
  @Order(2)
  void theCommandFindsABrokenAddonWithNothingInstalled() {
    api.installCrds(Crd.values());
    Path chart = Tools.ROOT.resolve("examples/deadlocked");
    api.helm("install", "zookeeper", chart, "--set", "inject=true").orFail();
    etcd = new RunningEtcd(api);

    Result result = audit(reader, "--grace=0", "-o", "json");

    assertThat(result.exit()).as(result.toString()).isEqualTo(1);
    JsonNode json = JsonMapper.shared().readTree(result.out());
    assertThat(json.path("version").asInt()).isEqualTo(1);
    assertThat(json.at("/counts/ensembles").asInt()).isEqualTo(1);
    assertThat(json.path("findings").valueStream())
        .map(each -> each.path("name").asString() + " " + each.path("rule").asString())
        .contains("zookeeper-1.0.0 join-deadlock", "zookeeper-1.0.0 not-injected")
        .noneMatch(line -> line.startsWith("demo"));
  }

  @Test
  @Order(3)
  void aHealthyNamespaceIsNotToldOfAddonsThatItDoesNotUse() {
    Result result = audit(reader, "-n", etcd.namespace(), "--grace=0").orFail();

    assertThat(result.out()).contains("1 Component", "0 errors").doesNotContain("zookeeper-1.0.0");
  }

  @Test
  @Order(4)
  void aUserWithoutPermissionIsToldWhatIsMissing() {
    api.kubectl("create", "serviceaccount", "nobody").orFail();

    Result result = audit(api.kubeconfigOfAccount("default", "nobody"));

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).contains("cannot list resource \"componentdefinitions\"", "role");
  }

  @Test
  @Order(5)
  void theServerWritesEventsAndPicksUpTheReportsCrdsLater() {
    server = KbguardServer.start(api, "--audit-every=1s", "--audit-grace=0");
    eventually(() -> assertThat(events("NotInjected")).hasSize(1));

    // The property may name a file with the upstream CRDs.
    String real = System.getProperty("kbguard.reportCrds", "");
    api.apply(
            real.isEmpty()
                ? REPORT_CRD.formatted("policyreports", "PolicyReport", "Namespaced")
                    + REPORT_CRD.formatted("clusterpolicyreports", "ClusterPolicyReport", "Cluster")
                : Scratch.read(Path.of(real)))
        .orFail();

    eventually(() -> assertThat(clusterReport("kbguard").at("/summary/pass").asInt()).isOne());
    assertThat(clusterReport(ADDON_REPORT).path("results").valueStream())
        .map(each -> each.path("policy").asString() + " " + each.path("result").asString())
        .contains("join-deadlock fail", "not-injected warn");
    assertThat(server.metrics()).contains("component=\"demo-db\"");
  }

  @Test
  @Order(6)
  void nothingIsWrittenAgainWhileNothingChanges() {
    String writes = writesOfReportsAndEvents();
    long before = audits();

    eventually(() -> assertThat(audits()).isGreaterThan(before + 2));

    assertThat(writes).contains("clusterpolicyreports");
    assertThat(writesOfReportsAndEvents()).isEqualTo(writes);
    assertThat(events("JoinDeadlock")).hasSize(1);
  }

  /**
   * A write that changes nothing leaves no new version, so only the API server's count shows it.
   */
  private static String writesOfReportsAndEvents() {
    return api.kubectl("get", "--raw", "/metrics")
        .orFail()
        .out()
        .lines()
        .filter(
            line ->
                line.matches(
                    "apiserver_request_total.*=\"clusterpolicyreports\".*(POST|PUT|DELETE).*"))
        .collect(Collectors.joining("\n"));
  }

  @Test
  @Order(7)
  void aDeadMemberBehindAReadyPodAndTheRequestThatItHoldsBackAreReportedUntilItReturns() {
    api.apply(
            """
            apiVersion: operations.kubeblocks.io/v1alpha1
            kind: OpsRequest
            metadata: {name: roll, namespace: %s}
            spec: {clusterName: demo, type: Restart, restart: [{componentName: db}]}
            """
                .formatted(etcd.namespace()))
        .orFail();
    String queue = "kubeblocks.io/ops-request=[{\"name\": \"roll\", \"type\": \"Restart\"}]";
    api.kubectl("-n", etcd.namespace(), "annotate", Crd.CLUSTER.fullName(), "demo", queue).orFail();
    String victim = etcd.loseOne();

    eventually(
        () ->
            assertThat(results())
                .containsExactlyInAnyOrder("Component degraded", "OpsRequest held-back quorum"));
    assertThat(events("Degraded")).anyMatch(message -> message.contains(victim));

    etcd.heal();
    eventually(() -> assertThat(reports(true)).isEmpty());
    api.kubectl("-n", etcd.namespace(), "delete", Crd.OPS_REQUEST.fullName(), "roll").orFail();
  }

  @Test
  @Order(8)
  void aScaleOutThatMadeAStrayIsStuckForThatCause() {
    etcd.scaleOutToStray();

    eventually(
        () ->
            assertThat(results())
                .containsExactlyInAnyOrder("Component stray", "Component stuck-scale-out stray"));
    Result result = audit(reader, "-n", etcd.namespace(), "--grace=1s");
    assertThat(result.exit()).as(result.toString()).isEqualTo(1);
    assertThat(result.out()).contains("error [stuck-scale-out]", "demo-db-3 has founded");
    etcd.heal();
  }

  @Test
  @Order(9)
  void aLeaveThatWaitsForAMissingPodIsStuckForThatCause() {
    String namespace = etcd.namespace();
    String offline = "spec: {replicas: 2, offlineInstances: [demo-db-1]}";
    api.kubectl("-n", namespace, "delete", "pod", "demo-db-1").orFail();
    api.kubectl(
            "-n",
            namespace,
            "patch",
            Crd.COMPONENT.fullName(),
            "demo-db",
            "--type=merge",
            "-p",
            offline)
        .orFail();

    eventually(() -> assertThat(results()).contains("Component stuck-leave no-pod"));
  }

  @Test
  @Order(10)
  void anEnsembleThatFallsSilentIsNotCalledClean() {
    etcd.close();

    eventually(() -> assertThat(results()).contains("Component unchecked"));
    Result result = audit(reader, "--grace=0", "-o", "json");
    assertThat(result.exit()).as(result.toString()).isEqualTo(2);
    assertThat(JsonMapper.shared().readTree(result.out()).at("/failures/0/name").asString())
        .isEqualTo("demo-db");
  }

  @Test
  @Order(11)
  void anApiServerThatFreezesEndsAuditsThatHaveBegunAndThoseThatBegin() {
    Daemon begun =
        Program.of("sh", "-c", "\"$@\"; echo exit $?", "sh", Tools.KBGUARD, "audit")
            .with("--dial=direct", "--grace=2s", "--kubeconfig", reader)
            .start(Scratch.folder("audit").resolve("log"));
    begun.awaitUntil(() -> begun.log().contains("looking again"));
    api.signal("STOP");
    try (begun) {
      Result result = audit(reader);

      assertThat(result.exit()).as(result.toString()).isEqualTo(2);
      assertThat(result.err()).contains(NO_REPLY);
      eventually(() -> assertThat(begun.log()).contains(NO_REPLY).endsWith("exit 2\n"));
    } finally {
      api.signal("CONT");
    }
  }

  @Test
  @Order(12)
  void aRemovedAddonLosesItsReportButAnAuditThatCannotRunRemovesNone() {
    api.helm("uninstall", "zookeeper").orFail();
    eventually(() -> assertThat(reports(false)).map(Api::nameOf).doesNotContain(ADDON_REPORT));

    api.kubectl("delete", "crd", Crd.CLUSTER.fullName(), "--wait=false").orFail();
    eventually(() -> assertThat(clusterReport("kbguard").at("/summary/error").asInt()).isOne());
  }

  @Test
  @Order(13)
  void anApiServerThatIsGoneIsNamedAsTheCause() {
    api.signal("KILL");

    Result result = audit(reader);

    assertThat(result.exit()).as(result.toString()).isEqualTo(2);
    assertThat(result.err()).contains("cannot ask the API server: it refuses connections");
  }
}
