package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What {@code check --node} foretells is what {@code kubectl drain} then does. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DrainCases {
  private static final String CONTAINER = "{name: app, image: 'example.invalid/app:1'}";

  private final ApiServer api;
  private final Etcds voters = new Etcds(0, 1, 2);
  private Component db;
  private String node;
  private String spare;

  DrainCases(ApiServer api) {
    this.api = api;
  }

  @BeforeEach
  void deployHealthy() {
    voters.heal();
    db = new Component(Namespace.create(api), "db", Definition.of(voters), voters.subnet, 3);
    node = createNode("drained");
    spare = createNode("spare");
  }

  @AfterAll
  void stop() {
    voters.close();
  }

  @Test
  void drainThatPasses() {
    db.placePod(0, "nodeName: " + node);
    runOther("bare", "labels: {}", "");
    runOther("scratch", ownedBy("ReplicaSet", "scratch"), ", volumes: [{name: tmp, emptyDir: {}}]");
    String daemons =
        "metadata: {name: agent}\n"
            + "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec:"
            + " {containers: [%s]}}}";
    db.namespace.create("apps/v1", "DaemonSet", daemons.formatted(CONTAINER)).run();
    runOther("agent-x", ownedBy("DaemonSet", "agent"), "");

    JsonNode forecast = forecast(0, "passes");
    assertThat(outcomes(forecast))
        .containsExactly("bare passes", "demo-db-0 passes", "scratch passes", "agent-x skipped");
    assertThat(forecast.path("stops")).isEmpty();
    assertThat(forecast.path("warnings")).isEmpty();

    Object[] flags = forecast.path("flags").valueStream().map(JsonNode::asString).toArray();
    assertThat(flags).hasSize(3);
    assertThat(drain().run().failure())
        .contains(Arrays.copyOf(flags, flags.length, String[].class));
    assertThat(drain().with(flags).run().orFail().text()).doesNotContain("will retry");
    assertThat(podsOnNode()).containsExactly("agent-x");
  }

  @Test
  void drainThatWaitsForTheFirstOfTwoMembers() {
    db.placePod(0, "nodeName: " + node);
    db.placePod(1, "nodeName: " + node);

    JsonNode forecast = forecast(1, "waits");
    assertThat(outcomes(forecast)).containsExactly("demo-db-1 waits", "demo-db-0 passes");
    assertThat(forecast.at("/evictions/0/waitsFor/0").asString()).isEqualTo("demo-db-0");
    assertThat(forecast.at("/stops/0/message").asString()).contains("1 of 3 voters, 2 needed");

    try (Daemon drain = drain().start(Scratch.folder("drain").resolve("log"))) {
      drain.awaitUntil(() -> drain.log().contains("will retry") && podsOnNode().size() == 1);
      db.placePod(podsOnNode().contains(db.pod(0)) ? 1 : 0, "nodeName: " + spare);
      Call.patiently().untilAsserted(() -> assertThat(drain.log()).contains(node + " drained"));
    }
    assertThat(podsOnNode()).isEmpty();
  }

  @Test
  @Tag("long")
  void drainThatCanNeverFinishSinceItsVolumesAreLocal() {
    for (int ordinal : List.of(0, 1)) {
      bindLocalVolume(ordinal);
      db.placePod(ordinal, "nodeName: " + node + ", " + volumes(ordinal));
    }

    JsonNode forecast = forecast(1, "never");
    assertThat(outcomes(forecast)).containsExactly("demo-db-1 never", "demo-db-0 passes");
    assertThat(forecast.at("/evictions/1/stranded").asString()).contains("its volume data-0");

    assertThat(drain().with("--timeout=8s").run().failure()).contains("will retry", "[quorum]");
    assertThat(podsOnNode()).hasSize(1);
    int gone = podsOnNode().contains(db.pod(0)) ? 1 : 0;
    db.createPendingPod(gone, volumes(gone));
    db.patchPod(
            gone,
            "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable,"
                + " message: '0/2 nodes are available'}]}")
        .run();

    assertThat(check("--node", node).failure())
        .contains(
            node + ", cordoned", db.pod(gone) + " cannot come back", "The drain can never finish.");
    assertThat(check(db.pod(gone), "-n", db.namespace.name()).out())
        .containsPattern(db.pod(1 - gone) + " .* " + node + " +Ready ")
        .containsPattern(
            db.pod(gone) + " .* Pending .*\\n.*Unschedulable.*0/2 nodes are available");
  }

  @Test
  void refusedEvictionLeavesOneEventAndADryRunNone() {
    int healthy = QuorumCases.next(voters.loseOne());
    db.placePod(healthy, "nodeName: " + node);

    db.evict(healthy).isDenied("quorum");
    assertThat(drain().with("--dry-run=server", "--timeout=2s").run().failure())
        .contains("[quorum]");
    assertThat(db.namespace.list("v1", "events")).isEmpty();

    IntStream.range(0, 3).forEach(attempt -> db.evict(healthy).real().isDenied("quorum"));
    assertThat(db.namespace.events("EvictionRefused"))
        .singleElement()
        .asString()
        .contains("eviction of " + db.pod(healthy), "[quorum]");
  }

  @Test
  @Tag("long")
  void budgetsOverridesAndTheLeaseCountAsTheyDoForTheApiServer() {
    Component pair =
        new Component(db.namespace, "pair", Definition.unprobed(Trait.PRIMARY), Subnet.next(), 2);
    pair.placePod(0, "nodeName: " + node);
    pair.setReady(1, false);
    pair.patchPod(0, "metadata: {annotations: {kbguard.io/override: accepted}}").run();
    // The guard clears this member in the Lease, and its budget then keeps it.
    db.placePod(0, "nodeName: " + node);
    db.patchPod(2, "metadata: {labels: {app: kept}}").run();
    forbidDisruption("kept");
    assertThat(db.evict(2).real().send().message()).contains("disruption budget");
    runOther("lone", ownedBy("ReplicaSet", "lone") + ", labels: {app: lone}", "");
    forbidDisruption("lone");

    JsonNode forecast = forecast(1, "never");
    assertThat(outcomes(forecast))
        .containsExactly("lone never", "demo-db-0 waits", "demo-pair-0 passes");
    assertThat(forecast.at("/evictions/1/waitsFor/0").asString()).isEqualTo(db.pod(2));
    assertThat(forecast.at("/evictions/2/warnings/0").asString()).startsWith("overridden");

    assertThat(drain().with("--timeout=2s").run().failure())
        .contains("disruption budget", forecast.at("/evictions/1/message").asString());
    assertThat(podsOnNode()).containsExactly("demo-db-0", "lone");
    assertThat(check("demo-db", "-n", db.namespace.name()).out())
        .containsPattern("demo-db-2 .*Ready +to go +stopping");
  }

  @Test
  void engineThatCannotBeAskedAndANodeThatDoesNotExistAreNeverClean() {
    new Component(db.namespace, "unreached", Definition.of(voters), Subnet.next(), 3)
        .placePod(0, "nodeName: " + node);

    assertThat(outcomes(forecast(2, "unknown"))).containsExactly("demo-unreached-0 unknown");

    Result missing = check("--node", "nowhere");
    assertThat(missing.exit()).isEqualTo(2);
    assertThat(missing.err()).contains("there is no node nowhere");
  }

  private String createNode(String suffix) {
    String name = db.namespace.nodeOf(suffix);
    new Call(
            api,
            "POST",
            "/api/v1/nodes",
            "metadata: {name: %s, labels: {kubernetes.io/hostname: %1$s}}".formatted(name))
        .run();
    return name;
  }

  private void runOther(String pod, String metadata, String moreSpec) {
    db.namespace.runPod(pod, metadata, CONTAINER, "127.0.0.1", "nodeName: " + node + moreSpec);
  }

  private static String ownedBy(String kind, String name) {
    return "ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %s, uid: %s, controller: true}]"
        .formatted(kind, name, UUID.randomUUID());
  }

  /** Gives one pod a budget that needs it. No controller runs, so the test writes the status. */
  private void forbidDisruption(String app) {
    String fields =
        "metadata: {name: %s}\nspec: {minAvailable: 1, selector: {matchLabels: {app: %1$s}}}";
    db.namespace.create("policy/v1", "PodDisruptionBudget", fields.formatted(app)).run();
    String status =
        "status: {observedGeneration: 1, expectedPods: 1, currentHealthy: 1, desiredHealthy: 1,"
            + " disruptionsAllowed: 0}";
    db.namespace
        .call("PATCH", "policy/v1", "poddisruptionbudgets/" + app + "/status", status)
        .run();
  }

  private void bindLocalVolume(int ordinal) {
    String name = node + "-" + ordinal;
    String volume =
        """
        metadata: {name: %s}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          local: {path: /data}
          nodeAffinity:
            required:
              nodeSelectorTerms:
                - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]
        """;
    new Call(api, "POST", "/api/v1/persistentvolumes", volume.formatted(name, node)).run();
    String claim =
        "metadata: {name: data-%d}\n"
            + "spec: {volumeName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage:"
            + " 1Gi}}}";
    db.namespace.create("v1", "PersistentVolumeClaim", claim.formatted(ordinal, name)).run();
  }

  private static String volumes(int ordinal) {
    return "volumes: [{name: data, persistentVolumeClaim: {claimName: data-%d}}]"
        .formatted(ordinal);
  }

  private Result check(Object... arguments) {
    return Program.of(Tools.KBGUARD, "check", "--dial=direct", "--probe-timeout=30s")
        .with(arguments)
        .env("KUBECONFIG", api.kubeconfig())
        .run();
  }

  private JsonNode forecast(int exit, String drain) {
    Result result = check("--node", node, "--format=json");
    assertThat(result.exit()).as(result.toString()).isEqualTo(exit);
    JsonNode json = JsonMapper.shared().readTree(result.out());
    assertThat(json.path("drain").asString()).as(result.toString()).isEqualTo(drain);
    return json;
  }

  private static Stream<String> outcomes(JsonNode forecast) {
    return forecast
        .path("evictions")
        .valueStream()
        .map(each -> each.path("pod").asString() + " " + each.path("outcome").asString());
  }

  private Program drain() {
    return Program.of(
            Tools.find("kubectl"), "drain", node, "--cache-dir", Scratch.folder("kubectl"))
        .env("KUBECONFIG", api.kubeconfig());
  }

  private List<String> podsOnNode() {
    return db.namespace.list("v1", "pods").stream()
        .filter(pod -> pod.at("/spec/nodeName").asString("").equals(node))
        .map(pod -> pod.at("/metadata/name").asString())
        .toList();
  }
}
