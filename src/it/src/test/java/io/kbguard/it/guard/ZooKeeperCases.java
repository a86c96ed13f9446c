package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only ZooKeeper shows. */
abstract class ZooKeeperCases extends QuorumCases<ZooKeepers> {
  private static final String PRAVEGA = "zookeeper.pravega.io/v1beta1";

  ZooKeeperCases(ApiServer api) {
    super(api, ZooKeepers::new);
  }

  @Test
  void healthyVotersAreTheOnlyCandidatesBesideAServerWithNoVote() {
    voters.heal();
    voters.addNonVoter();

    assertOnlyVotersQualify();
  }

  /**
   * A probe takes five connections in a row. The delays let the time run out in the fifth, the
   * fourth and the third.
   */
  @ParameterizedTest
  @ValueSource(ints = {650, 800, 1200})
  void healthyVotersBehindASlowLineAreNotCalledLagging(int delayMillis) throws IOException {
    voters.heal();
    Subnet detour = Subnet.next();
    try (Valve valve = new Valve()) {
      valve.delay(Duration.ofMillis(delayMillis));
      List<String> members = new ArrayList<>();
      for (int each : voters.founders) {
        valve.forward(detour.address(each), voters.subnet.address(each), Voters.CLIENT_PORT);
        members.add(detour.address(each) + ":" + Voters.CLIENT_PORT);
      }

      Result result =
          Program.of(Tools.KBGUARD, "check", "--engine=zookeeper", "--probe-timeout=3s")
              .with("--members", String.join(",", members))
              .run();

      assertThat(result.out()).contains("timeout").doesNotContain("lagging", "does not work");
      assertThat(result.exit()).as(result.toString()).isEqualTo(2);
    }
  }

  @Test
  void healthyVotersBesideASecondLeaderAreLeftAlone() {
    voters.heal();
    int reset = voters.followers().get(0);
    try (ZooKeepers alone = new ZooKeepers(reset)) {
      alone.heal();
      Component db = deploy();
      db.deletePod(reset);
      db.runPodAt(reset, alone.subnet.address(reset));

      Call.areDenied(
          List.of(
              db.restart().call(), db.scaleOut(1).call(), db.evict(0), db.evict(1), db.evict(2)),
          "split",
          db.pod(reset),
          db.pod(voters.leader()));
    }
  }

  @Test
  void healthyVotersOfADefinitionThatDeadlocksMayNotScaleOut() {
    voters.heal();
    api.helm("install", "deadlocked", Tools.ROOT.resolve("examples/deadlocked")).orFail();
    String name =
        api.get("componentdefinitions", "-l", "app.kubernetes.io/managed-by=Helm")
            .at("/items/0/metadata/name")
            .asString();
    Component db =
        new Component(Namespace.create(api), "db", Definition.of(voters), name, voters.subnet, 3);

    db.restart().isAllowed();
    db.scaleOut(1).isDenied("join-deadlock", "kbguard.io/inject", "Upgrade");
    db.edit(Map.of("replicas", 4)).isDenied("join-deadlock");
  }

  @Test
  void healthyVotersUnderThePravegaOperatorAreResizedOnlyOnceItHasItsZnode() {
    voters.heal();
    Namespace namespace = Namespace.create(api);
    IntFunction<Call> resize = deployUnderPravega(namespace, "demo-db");

    resize.apply(5).isDenied("size-znode", "/zookeeper-operator/demo-db does not exist");
    resize.apply(2).isDenied("size-znode");
    // A change that slipped by leaves the spec at 5 and the StatefulSet at 3.
    String stuck = "{metadata: {annotations: {kbguard.io/override: test}}, spec: {replicas: 5}}";
    namespace.call("PATCH", PRAVEGA, "zookeeperclusters/demo-db", stuck).run();
    resize.apply(4).isDenied("size-znode");
    resize.apply(3).real().isAllowed();

    Call.patiently()
        .until(
            () ->
                voters.create(0, "/zookeeper-operator")
                    && voters.create(0, "/zookeeper-operator/demo-db"));
    resize.apply(5).isAllowed();
  }

  @Test
  void oneDownUnderThePravegaOperatorForbidsLosingAnother() {
    int dead = voters.loseOne();
    Namespace namespace = Namespace.create(api);
    deployUnderPravega(namespace, "demo-db");
    IntFunction<Call> evict =
        ordinal ->
            namespace.call(
                "POST",
                "v1",
                "pods/" + Voters.name(ordinal) + "/eviction",
                "{apiVersion: policy/v1, kind: Eviction, metadata: {name: %s}}"
                    .formatted(Voters.name(ordinal)));

    evict.apply(next(dead)).isDenied("quorum", Voters.name(dead));
    evict.apply(dead).isAllowed();
    namespace
        .call("DELETE", "v1", "pods/" + Voters.name(next(dead)), "")
        .as(Call.STATEFUL_SET_CONTROLLER)
        .isDenied("quorum");
  }

  @Test
  void oneDownDoesNotForbidAddingObserversButTheyReplaceNoVoter() {
    int dead = voters.loseOne();
    Component db = deploy(Definition.Trait.OBSERVERS);

    db.scaleOut(2).isAllowed();
    db.rebuild(next(dead), false).isDenied("quorum");
  }

  @Test
  void rolloutThatWouldReplaceEveryVoterByAnObserverIsDenied() {
    voters.heal();
    Component db = deploy(Definition.Trait.OBSERVERS);

    db.rollout("replace").isDenied("quorum", "no voter", "inplace");
    db.rollout("inplace").isAllowed();
    deploy().rollout("replace").isAllowed();
  }

  @Test
  void outageThatHasEndedSaysNothingOfTheNextButOneThatLastsLetsARepairThrough() {
    voters.heal();
    Component db = deploy();
    db.restart().isAllowed();
    List<Integer> followers = voters.followers();
    int last = voters.leader();
    followers.forEach(each -> voters.node(each).kill());
    Call.patiently().until(() -> !voters.leads(last));
    Instant first = Instant.now();
    db.replace(last).real().isDenied("electing");
    voters.heal();
    Call.patiently().until(() -> Instant.now().isAfter(first.plusSeconds(33)));

    followers.forEach(each -> voters.node(each).kill());
    Call.patiently().until(() -> !voters.leads(last) && !voters.takesWrite(last));
    Instant second = Instant.now();
    db.replace(last).real().isDenied("electing");

    Call.patiently().until(() -> Instant.now().isAfter(second.plusSeconds(33)));
    db.replace(last).isAllowed("possible repair");
  }

  private IntFunction<Call> deployUnderPravega(Namespace namespace, String name) {
    String labels = "{app: %s, kind: ZookeeperMember}".formatted(name);
    String container = Definition.of(voters).container();
    String metadata = "metadata: {name: %s}\n".formatted(name);
    namespace.create(PRAVEGA, "ZookeeperCluster", metadata + "spec: {replicas: 3}").run();
    String spec =
        """
        spec:
          replicas: 3
          selector: {matchLabels: %s}
          template: {metadata: {labels: %1$s}, spec: {containers: [%s]}}
        """;
    namespace.create("apps/v1", "StatefulSet", metadata + spec.formatted(labels, container)).run();
    for (int ordinal : voters.founders) {
      namespace.runPod(
          Voters.name(ordinal), "labels: " + labels, container, voters.subnet.address(ordinal));
    }
    return replicas ->
        namespace.call(
            "PATCH",
            PRAVEGA,
            "zookeeperclusters/" + name,
            "spec: {replicas: %d}".formatted(replicas));
  }

  @Test
  void memberThatIsReadyButBehindHoldsTheRollAndIsNoCandidate() throws IOException {
    voters.heal();
    int leader = voters.leader();
    int last = voters.followers().get(0);
    int waiting = voters.followers().get(1);
    Component db = deploy();
    db.replace(last).real().isAllowed();
    voters.node(last).kill();

    try (Valve valve = voters.startBehindValve(last)) {
      valve.shut();
      voters.awaitWrite(leader);
      db.runPod(last);

      Call.together(
          List.of(db.replace(waiting), db.changeImage(waiting), db.switchover(leader, last).call()),
          call ->
              call.user().isEmpty()
                  ? call.isDenied(
                      "candidate",
                      db.pod(last) + " has not caught up",
                      "qualifies: " + db.pod(waiting))
                  : call.isDenied("quorum", "Wait for " + db.pod(last) + " to catch up"));
      valve.open();
      db.replace(waiting).isAllowed();
    } finally {
      voters.node(last).kill();
    }
  }
}
