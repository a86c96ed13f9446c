package io.kbguard.cluster.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemberAuditTest {
  private final ComponentFixture component = new ComponentFixture("zookeeper");

  @Test
  void aWholeEnsembleHasNothingToSay() {
    assertThat(component.items()).isEmpty();
  }

  @Test
  void aMemberThatRestartsInARollIsNoFinding() {
    assertThat(component.down(1).pod(1, 1, "phase: Pending").verdicts())
        .containsExactly("under_way");
    assertThat(component.pod(1, 1).verdicts()).containsExactly("under_way");
    assertThat(component.unready(1, 1).verdicts()).containsExactly("under_way");
  }

  @Test
  void aMemberThatStaysDownIsAnErrorIfNoFurtherFailureIsBorne() {
    assertThat(component.down(1).unready(1, 6).verdicts()).containsExactly("error degraded");
    assertThat(component.text()).contains("db-1", "one more failure");
  }

  @Test
  void followersThatAnswerTooSlowlyAreUncheckedAndHideNoMemberThatIsDown() {
    assertThat(component.tooSlow(1).tooSlow(2).verdicts()).containsExactly("unchecked");
    assertThat(component.down(2).unready(2, 6).verdicts()).containsExactly("error degraded");
  }

  @Test
  void aDeadObserverCostsNoVote() {
    component.member(2, Vote.NON_VOTER, State.DOWN).unready(2, 6);
    assertThat(component.verdicts()).containsExactly("warning degraded");
  }

  @Test
  void aCrashLoopDoesNotKeepItsPodYoung() {
    assertThat(component.down(1).crashing(1, 60).verdicts()).containsExactly("error degraded");
  }

  @Test
  void aCrashLoopIsSeenBetweenTwoCrashes() {
    String status =
        """
        phase: Running, containerStatuses: [{name: engine, restartCount: %d,
          state: {running: {startedAt: '%s'}},
          lastState: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: '%s', finishedAt: '%2$s'}}}]
        """;
    component
        .down(1)
        .pod(1, 60, status.formatted(9, ComponentFixture.ago(1), ComponentFixture.ago(2)));
    assertThat(component.text()).contains("exit code 137 (OOMKilled)");

    component.pod(1, 600, status.formatted(9, ComponentFixture.ago(1), ComponentFixture.ago(500)));
    assertThat(component.verdicts()).containsExactly("under_way");
  }

  @Test
  void aRollDoesNotHideAnotherMemberThatIsLongDead() {
    component.status = Status.NO_LEADER;
    component.member(0, Vote.VOTER, State.NOT_SERVING).down(1).pod(1, 1).down(2).unready(2, 60);
    assertThat(component.verdicts()).containsExactly("error no-quorum");
    assertThat(component.items().get(0).pods()).containsExactly("db-1", "db-2");
  }

  @Test
  void podsThatStartInTurnHaveNoQuorumYet() {
    component.status = Status.NO_LEADER;
    component
        .member(0, Vote.UNKNOWN, State.NOT_SERVING)
        .pod(0, 1)
        .down(1)
        .noPod(1)
        .down(2)
        .noPod(2);
    assertThat(component.verdicts()).containsExactly("under_way");
    assertThat(component.pod(0, 6).verdicts()).containsExactly("error no-quorum");
  }

  @Test
  void anEnsembleThatHasServedHasNoGraceForALostQuorum() {
    component.status = Status.NO_LEADER;
    component.member(0, Vote.VOTER, State.NOT_SERVING).down(1).unready(1, 1).down(2).unready(2, 1);
    assertThat(component.verdicts()).containsExactly("error no-quorum");
  }

  @Test
  void aStrayIsNotToBeWipedOnTheWordOfAMinority() {
    component.member(2, Vote.UNLISTED, State.STRAY);
    assertThat(component.text()).contains("empty volume");
    assertThat(component.down(1).unready(1, 60).text()).doesNotContain("empty volume");
  }

  @Test
  void aSplitOrAStrayIsNeverExcusedByYouth() {
    component.member(2, Vote.UNLISTED, State.STRAY).pod(2, 0);
    assertThat(component.verdicts()).containsExactly("error stray");
    component.status = Status.SPLIT;
    assertThat(component.verdicts()).containsExactly("error split", "error stray");
  }

  @Test
  void aLearnerThatNoJoinWillPromoteIsReported() {
    ComponentFixture etcd = new ComponentFixture("etcd").member(2, Vote.NON_VOTER, State.SERVING);
    etcd.keepsNonVoters = true;
    assertThat(etcd.verdicts()).containsExactly("warning unpromoted");
  }

  @Test
  void anAddonMayKeepObserversOnceItHasThreeVoters() {
    component
        .joiner(3, 60, "memberJoined: true")
        .pod(3, 60)
        .member(3, Vote.NON_VOTER, State.SERVING);
    assertThat(component.verdicts()).containsExactly("warning unpromoted");
    component.keepsNonVoters = true;
    assertThat(component.verdicts()).isEmpty();
    assertThat(component.member(2, Vote.NON_VOTER, State.SERVING).verdicts())
        .containsExactly("warning unpromoted");
  }

  @Test
  void aListedMemberWithNoPodIsAnOrphan() {
    assertThat(component.down(3).verdicts()).containsExactly("error orphan");
    assertThat(component.text()).contains("db-3 (id 3)");
  }

  @Test
  void silenceFromReadyPodsIsNeitherCleanNorALostQuorum() {
    IntStream.range(0, 3).forEach(n -> component.member(n, Vote.UNKNOWN, State.SILENT));
    component.status = Status.NO_LEADER;
    assertThat(component.verdicts()).containsExactly("unchecked");

    IntStream.range(0, 3).forEach(n -> component.unready(n, 60));
    assertThat(component.verdicts()).containsExactly("error no-quorum");
  }

  @Test
  void readinessStillCountsWhereTheEngineIsOutOfReach() {
    component.presumed = Optional.of("a NetworkPolicy");
    assertThat(component.down(1).unready(1, 60).verdicts())
        .containsExactly("unchecked", "warning degraded");
  }
}
