package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What is the same for every engine: requests over time, overrides, the Lease, and the command. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AdmissionCases {

  private final ApiServer api;
  private final Etcds voters = new Etcds(0, 1, 2);
  private Component db;

  AdmissionCases(ApiServer api) {
    this.api = api;
  }

  @BeforeEach
  void deployHealthy() {
    voters.heal();
    db = deploy(Definition.of(voters), voters.subnet);
  }

  @AfterAll
  void stop() {
    voters.close();
  }

  private Component deploy(Definition definition, Subnet subnet) {
    return new Component(Namespace.create(api), "db", definition, subnet, 3);
  }

  @Test
  void cancelsFinalizersStartAndStopPassWhileOneIsDown() {
    Function<String, Call> request = db.scaleOut(1).store();
    voters.loseOne();
    db.scaleOut(1).isDenied("unsafe-join");

    for (String finalizers : List.of("[kubeblocks.io/test]", "[]")) {
      String patch = "metadata: {finalizers: " + finalizers + "}";
      request.apply(patch).real().isAllowed();
      db.patchCluster(patch).real().isAllowed();
    }
    request.apply("spec: {cancel: true}").real().isAllowed();
    db.ops("Start", "start", "").isAllowed();
    db.ops("Stop", "stop", "").isAllowed();
  }

  @Test
  void requestThatTurnsUnsafeInTheQueueIsHeldUntilTheEnsembleHeals() {
    Function<String, Call> request = db.restart().store();
    request.apply("status: {phase: Pending, progress: -/-}").as(Call.MANAGER).run();
    Call start = request.apply("status: {phase: Creating}").as(Call.MANAGER).real();
    int dead = voters.loseOne();

    start.isDenied("quorum", db.pod(dead));
    db.namespace.awaitEvent("HeldBack", "Cancel", "force");
    voters.heal();
    start.isAllowed();
  }

  @Test
  void overrideNeedsItsVerbAndLeavesAnEvent() {
    int dead = voters.loseOne();
    Call restart = db.restart().overriding("the disk is being swapped").call().real();

    restart.as("developer").isDenied("override-forbidden", "developer", "`override`");
    assertThat(db.namespace.events("GuardOverridden")).isEmpty();
    db.restart().call().as("operator").isDenied("quorum");
    restart.as("operator").isAllowed("overridden");
    db.namespace.awaitEvent("GuardOverridden", "operator", "the disk is being swapped");

    int healthy = QuorumCases.next(dead);
    String annotation = "metadata: {annotations: {kbguard.io/override: the node is failing}}";
    db.namespace.call("PATCH", "v1", "pods/" + db.pod(healthy), annotation).run();
    db.evict(healthy).as("developer").isDenied("override-forbidden");
    db.evict(healthy).as("operator").real().isAllowed("overridden");
    db.namespace.awaitEvent("GuardOverridden", "the node is failing");
  }

  @Test
  void dryRunGetsTheRealVerdictAndWritesNothing() {
    db.evict(0).isAllowed();
    db.evict(1).isAllowed();
    int healthy = QuorumCases.next(voters.loseOne());
    db.replace(healthy).isDenied("quorum");
    db.restart().overriding("a rehearsal").isAllowed("overridden");

    assertThat(db.namespace.list(Namespace.LEASES, "leases")).isEmpty();
    assertThat(db.namespace.list("v1", "events")).isEmpty();

    db.replace(healthy).real().isDenied("quorum");
    db.namespace.awaitEvent("HeldBack", "[quorum]");
    assertThat(db.namespace.list(Namespace.LEASES, "leases")).hasSize(1);
  }

  @Test
  void drainGets429AndGoesOnOnceTheEnsembleHeals() {
    int healthy = QuorumCases.next(voters.loseOne());
    String node = db.namespace.nodeOf(db.pod(healthy));
    new Call(api, "POST", "/api/v1/nodes", "metadata: {name: %s}".formatted(node)).run();
    assertThat(db.evict(healthy).real().isDenied("quorum").status()).isEqualTo(429);

    Path folder = Scratch.folder("drain");
    try (Daemon drain =
        Program.of(Tools.find("kubectl"), "drain", node, "--cache-dir", folder)
            .env("KUBECONFIG", api.kubeconfig())
            .start(folder.resolve("log"))) {
      drain.awaitUntil(() -> drain.log().contains("[quorum]"));
      assertThat(drain.log()).contains("will retry");
      assertThat(db.namespace.list("v1", "pods")).hasSize(3);

      voters.heal();
      Call.patiently().untilAsserted(() -> assertThat(drain.log()).contains("drained"));
      assertThat(db.namespace.list("v1", "pods")).hasSize(2);
    }
  }

  @Test
  void twoReplicasAdmitOnlyOneOfTwoEvictionsThatAreEachSafeAlone() {
    try (SecondReplica replica = new SecondReplica(api, db.pod(1))) {
      replica.awaitBeingAsked(db.evict(1));
      for (int round = 0; round < 3; round++) {
        // On a busy machine both may miss the deadline. Such a round is repeated.
        Call.patiently().until(this::race);
      }

      // The pod stays as it is for now, so only the Lease tells the other replica.
      db.changeImage(0).real().isAllowed();
      db.evict(1).isDenied("busy", db.pod(0));
      db.evict(0).isAllowed();
    }
  }

  private boolean race() {
    Component fresh = deploy(Definition.of(voters), voters.subnet);
    List<Call.Reply> replies =
        Call.together(List.of(fresh.evict(0).real(), fresh.evict(1).real()), Call::send);
    List<Integer> statuses = replies.stream().map(Call.Reply::status).toList();
    assertThat(statuses).as(replies.toString()).contains(429).isSubsetOf(201, 429);
    return statuses.contains(201);
  }

  @Test
  void componentNeverReachedAndEngineWithNoProbeAreJudgedFromRolesAndReadiness() {
    Definition unknown = new Definition("ledger", "client", Voters.CLIENT_PORT, Set.of());
    Map.of(Definition.of(voters), "never reached", unknown, "no probe")
        .forEach(
            (definition, cause) -> {
              Component unheard = deploy(definition, Subnet.next());
              unheard.restart().isAllowed("roles and readiness", cause);

              unheard.setReady(2, false);
              unheard.restart().isDenied("quorum", unheard.pod(2));
              unheard.evict(0).isDenied("quorum", unheard.pod(2));
              unheard.evict(2).isAllowed("roles and readiness", cause);
            });
  }

  @Test
  void rollIsGuardedWhereverKubeBlocksIsInstalled() {
    String account = "system:serviceaccount:%s:platform".formatted(db.namespace.name());
    String robot = "system:serviceaccount:%s:robot".formatted(db.namespace.name());
    api.kubectl(
            "create",
            "clusterrolebinding",
            db.namespace.name(),
            "--clusterrole=writer",
            "--user",
            account,
            "--user",
            robot)
        .orFail();
    db.namespace
        .create(
            "apps/v1",
            "Deployment",
            """
            metadata: {name: manager, labels: {app.kubernetes.io/name: kubeblocks}}
            spec:
              selector: {matchLabels: {app: manager}}
              template:
                metadata: {labels: {app: manager}}
                spec: {serviceAccountName: platform, containers: [{name: manager, image: manager}]}
            """)
        .run();
    int healthy = QuorumCases.next(voters.loseOne());

    db.replace(healthy).as(robot).isAllowed();
    db.replace(healthy).as(account).isDenied("quorum");
    db.changeImage(healthy).as(account).isDenied("quorum");
  }

  @Test
  void podsThatInstancesOwnAreGuardedLikeAnyOther() {
    db.useInstances(3);
    db.evict(0).isAllowed();
    int dead = voters.loseOne();

    db.evict(QuorumCases.next(dead)).isDenied("quorum", db.pod(dead));
    db.replace(QuorumCases.next(dead)).isDenied("quorum", db.pod(dead));
  }

  @Test
  void requestThatIsRefusedForItsSecondComponentKeepsNothingOfTheFirst() {
    Component other = new Component(db.namespace, "other", Definition.unprobed(), Subnet.next(), 3);
    String lease = "kbguard-demo-other";
    try (Refusal refusal =
        Refusal.of(
            db.namespace,
            "coordination.k8s.io",
            "leases",
            "object.metadata.name == '" + lease + "'")) {
      refusal.await(
          db.namespace.create(Namespace.LEASES, "Lease", "metadata: {name: " + lease + "}"));
      db.patchCluster(
              "[{op: replace, path: /spec/componentSpecs/0/replicas, value: 2}, {op: replace, path:"
                  + " /spec/componentSpecs/1/replicas, value: 2}]")
          .real()
          .isDenied("not-checked");
    }

    assertThat(db.ledger().path("cleared")).isEmpty();
    assertThat(other.ledger().path("cleared")).isEmpty();
    db.evict(0).isAllowed();
  }

  @Test
  void leaseOfTheFirstReleaseIsHonouredAndANewerOneIsRefused() throws IOException {
    String lease = db.leaseOfTheFirstRelease();
    db.namespace.call("POST", Namespace.LEASES, "leases", lease).run();

    db.evict(1).isDenied("busy", db.pod(0));
    db.replace(1).isAllowed("overridden");

    String newer = lease.replace("version\\\":1", "version\\\":2");
    db.namespace.call("PATCH", Namespace.LEASES, "leases/kbguard-demo-db", newer).run();
    assertThat(db.evict(0).real().isDenied("not-checked", "version 2").status()).isEqualTo(429);
    assertThat(db.ledger().path("version").asInt()).isEqualTo(2);
  }

  @Test
  void checkShowsAClustersMembersAndJudgesARequest() {
    int dead = voters.loseOne();
    Path request =
        Scratch.write(Scratch.folder("ops").resolve("restart.yaml"), db.restart().call().body());
    String namespace = db.namespace.name();

    Call.patiently()
        .untilAsserted(
            () -> {
              Result text = check("demo", "-n", namespace, "--ops", request).run();
              assertThat(text.exit()).as(text.toString()).isEqualTo(1);
              assertThat(text.out())
                  .containsPattern("leader +voter +0 +\\S+-demo-db-. +Ready +- +serving")
                  .containsPattern(db.pod(dead) + " +- +voter +- .* down")
                  .contains("no more failures", "[quorum]");
            });
    assertThat(db.namespace.list(Namespace.LEASES, "leases")).isEmpty();

    voters.heal();
    JsonNode json =
        JsonMapper.shared()
            .readTree(
                check(
                        "demo",
                        "-n",
                        namespace,
                        "--ops",
                        request,
                        "--format",
                        "json",
                        "--wait",
                        "30s")
                    .run()
                    .orFail()
                    .out());
    assertThat(json.at("/verdict/allowed").asBoolean()).isTrue();
    assertThat(json.at("/ensembles/0/bears").asInt()).isEqualTo(1);
    assertThat(json.at("/ensembles/0/members").findValuesAsString("name"))
        .containsExactly(db.pod(0), db.pod(1), db.pod(2));
  }

  @Test
  void checkByAddressWaitsUntilThePlanIsSafe() {
    int dead = voters.loseOne();
    String members =
        voters.founders.stream().map(voters::endpoint).collect(Collectors.joining(","));
    String plan = "evict=" + voters.endpoint(QuorumCases.next(dead));
    Supplier<Program> check = () -> check("--engine", "etcd", "--members", members, "--plan", plan);

    Call.patiently()
        .untilAsserted(
            () -> {
              Result denied = check.get().with("--format", "json").run();
              assertThat(denied.exit()).as(denied.toString()).isEqualTo(1);
              JsonNode verdict = JsonMapper.shared().readTree(denied.out()).path("verdict");
              assertThat(verdict.path("reason").asString()).isEqualTo("quorum");
              assertThat(verdict.path("message").asString()).contains(voters.endpoint(dead));
            });

    CompletableFuture<Result> waiting =
        CompletableFuture.supplyAsync(check.get().with("--wait", "30s")::run);
    Call.patiently().during(Duration.ofSeconds(3)).until(() -> !waiting.isDone());
    voters.heal();
    assertThat(waiting.join().orFail().out()).contains("Allowed", "1 more failure");
  }

  private Program check(Object... arguments) {
    return Program.of(Tools.KBGUARD, "check").with(arguments).env("KUBECONFIG", api.kubeconfig());
  }
}
