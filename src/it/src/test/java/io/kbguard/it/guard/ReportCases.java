package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What {@code check} and {@code audit} say of a real etcd, whose list names no pod. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ReportCases {
  private final ApiServer api;
  private final Etcds voters = new Etcds(0, 1, 2).namedUnlikeTheirPods();
  private Component db;

  ReportCases(ApiServer api) {
    this.api = api;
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
  void checkForwardsPortsByDefaultAndBlamesNoMemberForItsForward() throws SSLException {
    try (PortForwarder kubelet = new PortForwarder()) {
      kubelet.serve(db.namespace, db.pod(0), voters.subnet.address(0));
      kubelet.serve(db.namespace, db.pod(1), voters.subnet.address(1));

      Result check = db.run("check", "demo", "--probe-timeout=30s");
      assertThat(check.out())
          .containsPattern("demo-db-2 .*voter .*could not ask.*port forward failed");
      assertThat(check.exit()).as(check.toString()).isEqualTo(2);
      Result audit = db.run("audit", "--dial=forward", "--grace=0", "--probe-timeout=30s");
      assertThat(audit.out())
          .contains("could not ask demo-db-2", "port forward")
          .doesNotContain("orphan", "degraded");
      assertThat(audit.exit()).as(audit.toString()).isEqualTo(2);

      kubelet.serve(db.namespace, db.pod(2), voters.subnet.address(2));
      db.run("check", "demo", "--wait=2m").orFail();
      int dead = voters.loseOne();
      assertThat(db.run("audit", "--dial=forward", "--grace=0", "--probe-timeout=30s").out())
          .contains("error [degraded]", db.pod(dead))
          .doesNotContain("could not ask", "orphan");
    }
  }

  @Test
  void checkAndTheGuardAgreeOnAPodThatIsTerminating() {
    db.patchPod(2, "metadata: {finalizers: [kbguard.io/test]}").run();
    db.deletePod(2);

    db.evict(0).isDenied("busy", db.pod(2));
    Call.patiently()
        .untilAsserted(
            () -> {
              Result check = db.run("check", "demo", "--dial=direct");
              assertThat(check.out())
                  .containsPattern("demo-db-2 .*stopping")
                  .contains("no more failures");
              assertThat(check.exit()).isEqualTo(1);
            });
  }

  @Test
  void checkTakesTheNamesThatADenialPrintsAndAPlan() {
    Component other = new Component(db.namespace, "other", Definition.unprobed(), Subnet.next(), 1);
    int dead = voters.loseOne();
    int healthy = QuorumCases.next(dead);
    assertThat(check("demo-db", "--plan=add=1").out())
        .contains("or remove " + db.pod(dead), "[unsafe-join]")
        .doesNotContain(other.pod(0));
    assertThat(check("demo", "--plan=add=1").failure()).contains("demo-db or demo-other");

    db.deletePod(dead);
    String denial = db.evict(healthy).isDenied("quorum").message();

    Result eviction = check(db.pod(dead), "--plan", "evict=" + db.pod(healthy), "-o", "json");
    JsonNode json = JsonMapper.shared().readTree(eviction.out());
    assertThat(eviction.exit()).as(eviction.toString()).isEqualTo(1);
    assertThat(denial).contains(json.at("/verdict/message").asString() + ". Repair");
    assertThat(json.at("/ensembles/0/members").path(dead).at("/pod/state").asString())
        .isEqualTo("Missing");
  }

  @Test
  @Tag("long")
  void planWithAClusterIsJudgedAsItsRequest() {
    int dead = voters.loseOne();
    String healthy = db.pod(QuorumCases.next(dead));

    assertThat(check("demo", "--plan=restart").out())
        .contains("restart would leave 1 of 3", "[quorum]");
    assertThat(check("pod/" + healthy, "--plan=remove=" + healthy).out()).contains("[quorum]");
    assertThat(check("component/demo-db", "--plan=remove=" + db.pod(dead)).orFail().out())
        .contains("memberLeave will stall");
    check("demo", "--plan=rebuild=" + db.pod(dead)).orFail();
    assertThat(check("demo", "--plan=switchover=" + db.pod(dead)).out()).contains("[candidate]");
    assertThat(check("demo", "--plan=remove-shard=" + healthy).failure())
        .contains("demo-db is not a shard");
    assertThat(check("demo", "--plan=evict=demo-db-7").failure())
        .contains("is not one of the members");
    assertThat(check("demo-db-7").failure())
        .contains("there is no Cluster, Component or pod demo-db-7");
  }

  @Test
  void surveyPutsTheWorstFirstAndWatchKeepsItCurrent() {
    Component pair =
        new Component(db.namespace, "pair", Definition.unprobed(Trait.PRIMARY), Subnet.next(), 2);
    new Component(db.namespace, "unreached", Definition.of(voters), Subnet.next(), 3);

    Result blind = check();
    assertThat(blind.exit()).as(blind.toString()).isEqualTo(2);
    assertThat(blind.out())
        .containsPattern("demo-unreached +etcd +unchecked.*\\n.*demo-db +etcd +healthy +3/3 +1");

    Path log = Scratch.folder("watch").resolve("log");
    try (Daemon watch =
        Program.of(Tools.KBGUARD, "check", "-A", "--watch", "--dial=direct", "-o", "json")
            .env("KUBECONFIG", api.kubeconfig())
            .start(log)) {
      awaitStates(watch, "demo-unreached unchecked", "demo-db healthy", "demo-pair healthy");
      voters.loseOne();
      pair.setReady(0, false);
      pair.setReady(1, false);
      awaitStates(watch, "demo-pair outage", "demo-unreached unchecked", "demo-db degraded");
    }
    assertThat(check().exit()).isEqualTo(1);
  }

  private void awaitStates(Daemon watch, String... states) {
    Call.patiently()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(latestStates(watch)).containsExactly(states));
  }

  private Stream<String> latestStates(Daemon watch) {
    String latest =
        watch
            .log()
            .lines()
            .filter(line -> line.startsWith("{"))
            .reduce("", (first, second) -> second);
    return JsonMapper.shared()
        .readTree(latest)
        .path("components")
        .valueStream()
        .filter(each -> each.path("namespace").asString().equals(db.namespace.name()))
        .map(each -> each.path("component").asString() + " " + each.path("state").asString());
  }

  private Result check(String... arguments) {
    return db.run(
        "check", Stream.concat(Stream.of("--dial=direct"), Stream.of(arguments)).toArray());
  }

  @Test
  void youngEnsembleThatHasServedAndLostItsQuorumIsAnErrorAtOnce() {
    for (int ordinal : List.of(1, 2)) {
      voters.node(ordinal).kill();
      db.setReady(ordinal, false);
    }

    Result audit = db.run("audit", "--dial=direct");

    assertThat(audit.out()).contains("error [no-quorum]");
    assertThat(audit.exit()).as(audit.toString()).isEqualTo(1);
  }
}
