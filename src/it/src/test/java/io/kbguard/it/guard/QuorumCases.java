package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.harness.ApiServer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * What holds for ZooKeeper and etcd alike. The tests share three voters, and each first brings them
 * into the state that it needs. The order of their names saves restarts.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.MethodName.class)
abstract class QuorumCases<V extends Voters> {
  final ApiServer api;
  final V voters;
  private final Function<Integer[], V> founding;

  QuorumCases(ApiServer api, Function<Integer[], V> founding) {
    this.api = api;
    this.founding = founding;
    voters = founding.apply(new Integer[] {0, 1, 2});
  }

  @AfterEach
  void thaw() {
    voters.thaw();
  }

  @AfterAll
  void stop() {
    voters.close();
  }

  Component deploy(Voters members, int replicas, Trait... traits) {
    return new Component(
        Namespace.create(api), "db", Definition.of(members, traits), members.subnet, replicas);
  }

  Component deploy(Trait... traits) {
    return deploy(voters, 3, traits);
  }

  static int next(int ordinal) {
    return (ordinal + 1) % 3;
  }

  @Test
  void healthyVotersMayRestartScaleAndSwitchOver() {
    voters.heal();
    Component db = deploy();

    db.restart().isAllowed();
    db.scaleOut(2).isAllowed();
    db.scaleIn(1).isAllowed("2 voters");
    db.edit(Map.of("replicas", 5)).isAllowed();
    db.evict(voters.leader()).isAllowed();
    Call.patiently()
        .until(
            () ->
                db.switchover(voters.leader(), voters.followers().get(0)).call().send().allowed());
  }

  @Test
  void healthyVotersMayShrinkToOneWithAWarningButNotWithoutMemberLeave() {
    voters.heal();

    deploy().scaleIn(2).isAllowed("1 voter", "outage");
    Component unshrinking = deploy(Trait.NO_MEMBER_LEAVE);
    unshrinking.scaleIn(2).isDenied("no-member-leave", "1 of 3 voters, 2 needed");
    unshrinking.edit(Map.of("replicas", 1)).isDenied("no-member-leave");
  }

  @Test
  void healthyVotersAreNotShrunkUnderCoverOfAStop() {
    voters.heal();
    Component db = deploy(Trait.NO_MEMBER_LEAVE);

    db.edit(Map.of("replicas", 1, "stop", true)).isDenied("no-member-leave");
    db.edit(Map.of("stop", true)).isAllowed();

    db.settle(Map.of("stop", true));
    IntStream.range(0, 3).forEach(db::deletePod);
    db.edit(Map.of("replicas", 1)).isDenied("no-member-leave");
    db.edit(Map.of("replicas", 1, "stop", false)).isDenied("no-member-leave");
    db.edit(Map.of("stop", false, "serviceVersion", "2.0.0")).isAllowed();
  }

  @Test
  void healthyVotersAreNotShrunkPastTheirCluster() {
    voters.heal();
    Component db = deploy(Trait.NO_MEMBER_LEAVE);
    String one = "spec: {replicas: 1}";

    db.patchComponent(one).isDenied("no-member-leave");
    db.patchWorkload(one).isDenied("quorum", "InstanceSet");
    db.patchWorkload("spec: {replicas: 2}").isAllowed();
    db.patchWorkload(one).as(Call.MANAGER).isAllowed();
  }

  @Test
  void healthyVotersThatAllFallSilentBehindReadyPodsAreNotTakenOnTrust() {
    voters.heal();
    Component db = deploy();
    db.restart().isAllowed();

    voters.founders.forEach(ordinal -> voters.node(ordinal).freeze());

    // Past its deadline the webhook would fail, and the API server would say that instead.
    Call.areDenied(List.of(db.restart().call(), db.evict(0)), "silent", "timeout", "NetworkPolicy");
  }

  @Test
  void healthyVotersWithOneFrozenLoseNoOther() {
    voters.heal();
    int frozen = voters.followers().get(0);
    Component db = deploy();

    voters.node(frozen).freeze();

    assertNoOtherMayGo(db, frozen, "does not answer (timeout");
  }

  @Test
  void leaderWhoseFollowersAreFrozenIsNotBelieved() {
    voters.heal();
    int leader = voters.leader();
    List<Integer> followers = voters.followers();
    Component db = deploy();

    followers.forEach(ordinal -> voters.node(ordinal).freeze());

    Call.areDenied(
        List.of(db.restart().call(), db.evict(leader), db.scaleIn(1).call()),
        "no-quorum",
        db.pod(followers.get(0)),
        db.pod(followers.get(1)));
  }

  @Test
  void oneDownForbidsLosingAnother() {
    int dead = voters.loseOne();
    Component db = deploy();

    assertNoOtherMayGo(db, dead, "is down (connection refused)");
    db.deletePod(dead);
    assertNoOtherMayGo(db, dead, "is down (it has no running pod)");
  }

  private static void assertNoOtherMayGo(Component db, int lost, String how) {
    int healthy = next(lost);
    Call.areDenied(
        List.of(
            db.restart().call(),
            db.restart().forced().call(),
            db.evict(healthy),
            db.remove(healthy).call(),
            db.remove(healthy).forced().call(),
            db.edit(Map.of("replicas", 2, "offlineInstances", List.of(db.pod(healthy))))),
        "quorum",
        db.pod(lost) + " " + how,
        "Repair " + db.pod(lost) + " first",
        "kbguard.io/override");
  }

  @Test
  void oneDownBehindAReadyPodForbidsAnUpgradeOrAResize() {
    int dead = voters.loseOne();
    Component db = deploy();

    Call.areDenied(
        List.of(
            db.upgrade().call(),
            db.resize().call(),
            db.rollout("inplace"),
            db.edit(Map.of("serviceVersion", "2.0.0"))),
        "quorum",
        "1 of 3 voters, 2 needed",
        db.pod(dead));
  }

  @Test
  void oneDownAfterABadRollLetsTheRevertThroughAndKeepsTheOthers() {
    int crashing = voters.loseOne();
    Component db = deploy();
    db.setReady(crashing, false);

    db.upgrade().isAllowed("repair", db.pod(crashing));
    db.resize().isAllowed("repair", db.pod(crashing));
    db.edit(Map.of("serviceVersion", "1.0.0")).isAllowed("repair", db.pod(crashing));
    db.replace(crashing).isAllowed();
    db.replace(next(crashing)).isDenied("quorum", db.pod(crashing));
  }

  @Test
  void oneDownMayBeEvictedRebuiltOrRemoved() {
    int dead = voters.loseOne();
    Component db = deploy();

    db.evict(dead).isAllowed();
    db.rebuild(dead, true).isAllowed();
    db.remove(dead).isAllowed("memberLeave will stall", voters.removal(dead));
    db.deletePod(dead);
    db.remove(dead).isAllowed("memberLeave will stall", voters.removal(dead));
  }

  @Test
  void oneDownAllowsAScaleOutOnlyWithTheJoinStepOrInARebuild() {
    int dead = voters.loseOne();
    Component db = deploy();

    db.scaleOut(1).isDenied("unsafe-join", "2 of 4 voters, 3 needed", "or remove " + db.pod(dead));
    db.rebuild(dead, false).isAllowed("memberLeave will stall");
    deploy(Trait.JOIN_STEP).scaleOut(1).isAllowed();
  }

  @Test
  void oneDownDoesNotForbidScalingBackFromAPodThatNeverJoined() {
    voters.loseOne();
    Component db = deploy(voters, 4);
    db.recordJoins(4, 3);
    db.setReady(Voters.SPARE, false);

    db.scaleIn(1).isAllowed();
    db.edit(Map.of("replicas", 3)).isAllowed();
  }

  @Test
  void oneDownAndTheForbiddenLossOfAnotherStopsAllWritesAndForbidsDestroyingEither() {
    int dead = voters.loseOne();
    int evicted = next(dead);
    int last = next(evicted);
    Component db = deploy();
    db.evict(evicted).isDenied("quorum");
    voters.awaitWrite(last);

    voters.node(evicted).kill();

    assertThat(voters.takesWrite(last)).isFalse();
    Call.areDenied(
        List.of(
            db.rebuild(dead, true).call(),
            db.rebuild(dead, false).call(),
            db.remove(dead).call(),
            db.remove(evicted).forced().call()),
        "no-quorum",
        db.pod(dead),
        db.pod(evicted));
  }

  @Test
  void tooFewVotersToSpareOneMayStillRestartWithAWarning() {
    for (Integer[] founders : List.of(new Integer[] {0}, new Integer[] {0, 1})) {
      try (V few = founding.apply(founders)) {
        few.heal();
        Component db = deploy(few, founders.length);

        db.restart().isAllowed("outage", founders.length + " voter");
        db.evict(0).isAllowed("outage", founders.length + " voter");
      }
    }
  }

  /** Checks the refusals of a switchover, among three healthy voters and the spare. */
  void assertOnlyVotersQualify() {
    Component db = deploy(voters, 4);
    Call.patiently()
        .untilAsserted(
            () -> {
              int leader = voters.leader();
              String fit =
                  voters.followers().stream().map(db::pod).collect(Collectors.joining(", "));
              assertThat(
                      db.switchover(leader, Voters.SPARE)
                          .isDenied("candidate", "demo-db-3 has no vote")
                          .message())
                  .contains("qualifies: " + fit);
              assertThat(
                      db.switchover(leader, 7)
                          .isDenied("candidate", "demo-db-7 is not a member")
                          .message())
                  .contains("qualifies: " + fit);
            });
    db.evict(Voters.SPARE).isAllowed();
  }
}
