package io.kbguard.cluster.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScaleTest {
  private static final String UNSCHEDULABLE =
      "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable,"
          + " message: '0/3 nodes are available'}]";

  private final Scene scene = new Scene(EngineType.ETCD);

  @Test
  void aFreshScaleOutIsNoFinding() {
    assertThat(scene.joiner(3, 1).verdicts()).containsExactly("under_way");
    assertThat(scene.crashing(3, 1).verdicts()).containsExactly("under_way");
  }

  @Test
  void aLongScaleOutIsNoFindingWhileNewPodsKeepComing() {
    scene.joiner(3, 20).pod(3, 20).member(3, Vote.VOTER, State.SERVING).joiner(4, 20).pod(4, 1);
    assertThat(scene.verdicts()).containsExactly("under_way");
  }

  @Test
  void aDeadlockNeedsNoWait() {
    scene.deadlocks = true;
    assertThat(scene.joiner(3, 1).crashing(3, 1).verdicts())
        .containsExactly("error stuck-scale-out join-deadlock");
  }

  @Test
  void aCrashLoopIsQuotedWithItsLastMessage() {
    assertThat(scene.joiner(3, 6).crashing(3, 6).verdicts())
        .containsExactly("error stuck-scale-out crash-loop");
    assertThat(scene.text())
        .contains(
            "exit code 1: \"My id 3 not in the peer list\"", "logs db-3 -c engine --previous");
  }

  @Test
  void aPodThatCannotBeScheduledIsNotBlamedOnADeadlock() {
    scene.deadlocks = true;
    assertThat(scene.joiner(3, 6).pod(3, 6, UNSCHEDULABLE).verdicts())
        .containsExactly("error stuck-scale-out pending");
    assertThat(scene.text()).contains("0/3 nodes are available");
  }

  @Test
  void aStrayJoinerIsTheCause() {
    scene.joiner(3, 6).pod(3, 6).member(3, Vote.UNLISTED, State.STRAY);
    assertThat(scene.verdicts()).containsExactly("error stray", "error stuck-scale-out stray");
  }

  @Test
  void aReadyPodThatMemberJoinNeverConfirmsIsOneFinding() {
    scene.joiner(3, 6).pod(3, 6).member(3, Vote.NON_VOTER, State.SERVING);
    assertThat(scene.verdicts()).containsExactly("error stuck-scale-out member-join");
    assertThat(scene.text()).contains("unknown");
  }

  @Test
  void aJoinerWithNoPodNamesThePodThatItWaitsFor() {
    assertThat(scene.joiner(3, 6).verdicts()).containsExactly("error stuck-scale-out no-pod");
    assertThat(scene.down(2).unready(2, 60).text()).contains("while db-2 is not Ready");
  }

  @Test
  void copyingDataMayTakeAnHour() {
    String loading = "memberJoined: false, dataLoaded: false";
    assertThat(scene.joiner(3, 50, loading).pod(3, 50).verdicts()).containsExactly("under_way");
    assertThat(new Scene(EngineType.ETCD).joiner(3, 70, loading).pod(3, 70).verdicts())
        .containsExactly("warning stuck-scale-out unknown");
  }

  @Test
  void withoutMemberJoinTheRunningRequestTellsWhichPodsAreNew() {
    Scene other =
        new Scene(EngineType.OTHER).joiner(3, 6, "provisioned: true").pod(3, 6, UNSCHEDULABLE);
    other.presumed = Optional.of("no probe");
    assertThat(other.verdicts()).containsExactly("warning degraded");
    other.requests.add(
        Scene.json(
            "{metadata: {creationTimestamp: '%s'}, spec: {type: HorizontalScaling}}"
                .formatted(Scene.ago(7))));
    assertThat(other.verdicts()).containsExactly("error stuck-scale-out pending");
  }

  @Test
  void aSizeThatNeverReachesTheInstanceSetHasAnUnknownCause() {
    assertThat(scene.resized(4, 1).verdicts()).containsExactly("under_way");
    assertThat(scene.resized(4, 6).verdicts()).containsExactly("error stuck-scale-out unknown");
  }

  @Test
  void aMemberThatHasJustLeftTheListIsNoFinding() {
    scene.resized(2, 1).member(2, Vote.UNLISTED, State.DOWN);
    assertThat(scene.verdicts()).containsExactly("under_way");
  }

  @Test
  void aLeaveStallsOnAPodThatIsDownOrMissing() {
    scene.leaveStalls.put("db-2", "it asks that member");
    scene.resized(2, 6).down(2).unready(2, 60);
    assertThat(scene.verdicts()).containsExactly("error stuck-leave member-down");
    assertThat(scene.noPod(2).verdicts()).containsExactly("error stuck-leave no-pod");
  }

  @Test
  void aHealthyMemberThatDoesNotLeaveHasAnUnknownCause() {
    assertThat(scene.resized(2, 6).verdicts()).containsExactly("error stuck-leave unknown");
  }

  @ParameterizedTest
  @CsvSource({
    "3, 100, 6, error stuck-leave replication",
    "2, 1, 6, error stuck-leave no-room",
    "2, 100, 50, under_way",
    "2, 100, 70, warning stuck-leave unknown"
  })
  void aDataNodeIsStuckOnlyIfItCannotFinishOrTakesVeryLong(
      int replication, long free, int minutes, String verdict) {
    Scene hdfs = new Scene(EngineType.DATA_NODE).resized(2, minutes);
    hdfs.member(2, Vote.NON_VOTER, State.NOT_SERVING, "decommission in progress");
    hdfs.blocks =
        Optional.of(
            new Snapshot.Blocks(
                replication,
                false,
                0,
                1,
                Map.of("db-2", 50L),
                Map.of("db-0", free, "db-1", free),
                Optional.empty()));
    assertThat(hdfs.verdicts()).containsExactly(verdict);
  }
}
