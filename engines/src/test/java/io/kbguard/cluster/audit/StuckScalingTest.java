package io.kbguard.cluster.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.DataCopies;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StuckScalingTest {
  private static final String UNSCHEDULABLE =
      "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable,"
          + " message: '0/3 nodes are available'}]";

  private final ComponentFixture component = new ComponentFixture("etcd");

  @Test
  void aFreshScaleOutIsNoFinding() {
    assertThat(component.joiner(3, 1).verdicts()).containsExactly("under_way");
    assertThat(component.crashing(3, 1).verdicts()).containsExactly("under_way");
  }

  @Test
  void aLongScaleOutIsNoFindingWhileNewPodsKeepComing() {
    component.joiner(3, 20).pod(3, 20).member(3, Vote.VOTER, State.SERVING).joiner(4, 20).pod(4, 1);
    assertThat(component.verdicts()).containsExactly("under_way");
  }

  @Test
  void aDeadlockNeedsNoWait() {
    component.deadlocks = true;
    assertThat(component.joiner(3, 1).crashing(3, 1).verdicts())
        .containsExactly("error stuck-scale-out join-deadlock");
  }

  @Test
  void aCrashLoopIsQuotedWithItsLastMessage() {
    assertThat(component.joiner(3, 6).crashing(3, 6).verdicts())
        .containsExactly("error stuck-scale-out crash-loop");
    assertThat(component.text())
        .contains(
            "exit code 1: \"My id 3 not in the peer list\"", "logs db-3 -c engine --previous");
  }

  @Test
  void aPodThatCannotBeScheduledIsNotBlamedOnADeadlock() {
    component.deadlocks = true;
    assertThat(component.joiner(3, 6).pod(3, 6, UNSCHEDULABLE).verdicts())
        .containsExactly("error stuck-scale-out pending");
    assertThat(component.text()).contains("0/3 nodes are available");
  }

  @Test
  void aStrayJoinerIsTheCause() {
    component.joiner(3, 6).pod(3, 6).member(3, Vote.UNLISTED, State.STRAY);
    assertThat(component.verdicts()).containsExactly("error stray", "error stuck-scale-out stray");
  }

  @Test
  void aReadyPodThatMemberJoinNeverConfirmsIsOneFinding() {
    component.joiner(3, 6).pod(3, 6).member(3, Vote.NON_VOTER, State.SERVING);
    assertThat(component.verdicts()).containsExactly("error stuck-scale-out member-join");
    assertThat(component.text()).contains("unknown");
  }

  @Test
  void aJoinerWithNoPodNamesThePodThatItWaitsFor() {
    assertThat(component.joiner(3, 6).verdicts()).containsExactly("error stuck-scale-out no-pod");
    assertThat(component.down(2).unready(2, 60).text()).contains("while db-2 is not Ready");
  }

  @Test
  void copyingDataMayTakeAnHour() {
    String loading = "memberJoined: false, dataLoaded: false";
    assertThat(component.joiner(3, 50, loading).pod(3, 50).verdicts()).containsExactly("under_way");
    assertThat(new ComponentFixture("etcd").joiner(3, 70, loading).pod(3, 70).verdicts())
        .containsExactly("warning stuck-scale-out unknown");
  }

  @Test
  void withoutMemberJoinTheRunningRequestTellsWhichPodsAreNew() {
    ComponentFixture other =
        new ComponentFixture("other").joiner(3, 6, "provisioned: true").pod(3, 6, UNSCHEDULABLE);
    other.presumed = Optional.of("no probe");
    assertThat(other.verdicts()).containsExactly("warning degraded");
    other.requests.add(
        ComponentFixture.json(
            "{metadata: {creationTimestamp: '%s'}, spec: {type: HorizontalScaling}}"
                .formatted(ComponentFixture.ago(7))));
    assertThat(other.verdicts()).containsExactly("error stuck-scale-out pending");
  }

  @Test
  void aSizeThatNeverReachesTheInstanceSetHasAnUnknownCause() {
    assertThat(component.resized(4, 1).verdicts()).containsExactly("under_way");
    assertThat(component.resized(4, 6).verdicts()).containsExactly("error stuck-scale-out unknown");
  }

  @Test
  void aMemberThatHasJustLeftTheListIsNoFinding() {
    component.resized(2, 1).member(2, Vote.UNLISTED, State.DOWN);
    assertThat(component.verdicts()).containsExactly("under_way");
  }

  @Test
  void aLeaveStallsOnAPodThatIsDownOrMissing() {
    component.leavesByAction = true;
    component.resized(2, 6).down(2).unready(2, 60);
    assertThat(component.verdicts()).containsExactly("error stuck-leave member-down");
    assertThat(component.noPod(2).verdicts()).containsExactly("error stuck-leave no-pod");
  }

  @Test
  void aHealthyMemberThatDoesNotLeaveHasAnUnknownCause() {
    assertThat(component.resized(2, 6).verdicts()).containsExactly("error stuck-leave unknown");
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
    ComponentFixture hdfs = new ComponentFixture("hdfs-datanode").resized(2, minutes);
    hdfs.member(2, Vote.NON_VOTER, State.NOT_SERVING, "decommission in progress");
    hdfs.question =
        new DataCopies(
            "DataNode",
            "block",
            replication,
            0,
            1,
            Map.of(
                "db-0",
                new DataCopies.DiskUsage(0, free),
                "db-1",
                new DataCopies.DiskUsage(0, free),
                "db-2",
                new DataCopies.DiskUsage(50, 0)),
            Optional.empty());
    assertThat(hdfs.verdicts()).containsExactly(verdict);
  }
}
