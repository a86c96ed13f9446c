package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Whose override counts, and when. One of three voters is dead, so no other may go without one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OverrideCases {
  private static final String OVERRIDE = "metadata: {annotations: {kbguard.io/override: %s}}";
  private static final String START = "status: {phase: Creating}";
  private static final String RESIZE =
      "[{op: add, path: /metadata/annotations, value: {kbguard.io/override: the disk is gone}},"
          + " {op: add, path: /spec/componentSpecs/0/resources, value: {limits: {memory: 2Gi}}}]";

  private final ApiServer api;
  private final KbguardServer server;
  private final Etcds voters = new Etcds(0, 1, 2);
  private Component db;

  OverrideCases(ApiServer api, KbguardServer server) {
    this.api = api;
    this.server = server;
  }

  @BeforeEach
  void deployHealthy() {
    voters.heal();
    db = new Component(Namespace.create(api), "db", Definition.of(voters), voters.subnet, 3);
  }

  @AfterAll
  void stop() {
    voters.close();
  }

  @Test
  void overrideThatCameWithACancelCountsOnlyOnceSomeoneWithTheVerbGivesOne() {
    Function<String, Call> request = db.restart().store();
    request.apply(OVERRIDE.formatted("smuggled") + "\nspec: {cancel: true}").as("developer").run();
    request.apply("spec: {cancel: false}").as("developer").run();
    voters.loseOne();
    Call start = request.apply(START).as(Call.MANAGER).real();

    start.isDenied("quorum", "a new reason");

    request.apply(OVERRIDE.formatted("accepted")).as("operator").real().isAllowed("overridden");
    start.isAllowed("overridden");
    db.namespace.awaitEvent("GuardOverridden", "It starts under its override", "accepted");
  }

  @Test
  void overrideThatWasStoredDuringAnOutageLetsNeitherTheRequestNorItsRollThrough() {
    int healthy = QuorumCases.next(voters.loseOne());
    server.unregister();
    JsonNode request = db.restart().overriding("nobody looked").call().as("developer").run();
    server.guarding();
    String name = request.at("/metadata/name").asString();
    db.patchCluster(
            "metadata: {annotations: {kubeblocks.io/ops-request: '[{\"name\": \"%s\"}]'}}"
                .formatted(name))
        .run();

    db.namespace
        .call("PATCH", Component.OPERATIONS, "opsrequests/" + name + "/status", START)
        .as(Call.MANAGER)
        .isDenied("quorum");
    db.replace(healthy).isDenied("quorum");
  }

  @Test
  void overrideOnAPodBorrowsNothingFromWhoeverDrainsItsNode() {
    int healthy = QuorumCases.next(voters.loseOne());

    Call.Reply annotated =
        db.patchPod(healthy, OVERRIDE.formatted("mine")).as("developer").real().send();
    db.evict(healthy).as("operator").isDenied("quorum");
    assertThat(annotated.warnings()).contains("will not count");

    db.patchPod(healthy, OVERRIDE.formatted("ours")).as("operator").run();
    db.evict(healthy).as("operator").isAllowed("overridden");
  }

  @Test
  void updateThatWasNeverStoredWaivesNothingAndLeavesNoEvent() {
    int healthy = QuorumCases.next(voters.loseOne());
    ObjectNode request =
        JsonNodeFactory.instance.objectNode().put("uid", "made-up").put("operation", "UPDATE");
    request.put("namespace", db.namespace.name()).put("name", "demo");
    request.putObject("resource").put("resource", "clusters");
    request.putObject("userInfo").put("username", "operator");
    request.set("oldObject", db.patchCluster("{}").run());
    request.set("object", db.patchCluster(RESIZE).isAllowed("overridden").json());
    String review =
        "{\"apiVersion\": \"admission.k8s.io/v1\", \"kind\": \"AdmissionReview\", \"request\": %s}";

    assertThat(server.post("/guard", review.formatted(request)).body()).contains("overridden");

    db.replace(healthy).isDenied("quorum");
    Call.patiently()
        .during(Duration.ofSeconds(2))
        .until(() -> db.namespace.events("GuardOverridden").isEmpty());

    db.patchCluster(RESIZE).as("operator").real().isAllowed("overridden");
    db.replace(healthy).isAllowed("overridden");
    db.namespace.awaitEvent("GuardOverridden", "operator", "the disk is gone");
  }
}
