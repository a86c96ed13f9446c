package io.kbguard.cluster.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import io.kbguard.ensemble.safety.Snapshot.Quorum.Status;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MembersTest {
  private final Scene scene = new Scene(EngineType.ZOOKEEPER);

  @Test
  void aWholeEnsembleHasNothingToSay() {
    assertThat(scene.items()).isEmpty();
  }

  @Test
  void aMemberThatRestartsInARollIsNoFinding() {
    assertThat(scene.down(1).pod(1, 1, "phase: Pending").verdicts()).containsExactly("under_way");
    assertThat(scene.pod(1, 1).verdicts()).containsExactly("under_way");
    assertThat(scene.unready(1, 1).verdicts()).containsExactly("under_way");
  }

  @Test
  void aMemberThatStaysDownIsAnErrorIfNoFurtherFailureIsBorne() {
    assertThat(scene.down(1).unready(1, 6).verdicts()).containsExactly("error degraded");
    assertThat(scene.text()).contains("db-1", "one more failure");
  }

  @Test
  void followersThatAnswerTooSlowlyAreUncheckedAndHideNoMemberThatIsDown() {
    assertThat(scene.tooSlow(1).tooSlow(2).verdicts()).containsExactly("unchecked");
    assertThat(scene.down(2).unready(2, 6).verdicts()).containsExactly("error degraded");
  }

  @Test
  void aDeadObserverCostsNoVote() {
    scene.member(2, Vote.NON_VOTER, State.DOWN).unready(2, 6);
    assertThat(scene.verdicts()).containsExactly("warning degraded");
  }

  @Test
  void aCrashLoopDoesNotKeepItsPodYoung() {
    assertThat(scene.down(1).crashing(1, 60).verdicts()).containsExactly("error degraded");
  }

  @Test
  void aCrashLoopIsSeenBetweenTwoCrashes() {
    String status =
        """
        phase: Running, containerStatuses: [{name: engine, restartCount: %d,
          state: {running: {startedAt: '%s'}},
          lastState: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: '%s', finishedAt: '%2$s'}}}]
        """;
    scene.down(1).pod(1, 60, status.formatted(9, Scene.ago(1), Scene.ago(2)));
    assertThat(scene.text()).contains("exit code 137 (OOMKilled)");

    scene.pod(1, 600, status.formatted(9, Scene.ago(1), Scene.ago(500)));
    assertThat(scene.verdicts()).containsExactly("under_way");
  }

  @Test
  void aRollDoesNotHideAnotherMemberThatIsLongDead() {
    scene.status = Status.NO_LEADER;
    scene.member(0, Vote.VOTER, State.NOT_SERVING).down(1).pod(1, 1).down(2).unready(2, 60);
    assertThat(scene.verdicts()).containsExactly("error no-quorum");
    assertThat(scene.items().get(0).pods()).containsExactly("db-1", "db-2");
  }

  @Test
  void podsThatStartInTurnHaveNoQuorumYet() {
    scene.status = Status.NO_LEADER;
    scene.member(0, Vote.UNKNOWN, State.NOT_SERVING).pod(0, 1).down(1).noPod(1).down(2).noPod(2);
    assertThat(scene.verdicts()).containsExactly("under_way");
    assertThat(scene.pod(0, 6).verdicts()).containsExactly("error no-quorum");
  }

  @Test
  void anEnsembleThatHasServedHasNoGraceForALostQuorum() {
    scene.status = Status.NO_LEADER;
    scene.member(0, Vote.VOTER, State.NOT_SERVING).down(1).unready(1, 1).down(2).unready(2, 1);
    assertThat(scene.verdicts()).containsExactly("error no-quorum");
  }

  @Test
  void aStrayIsNotToBeWipedOnTheWordOfAMinority() {
    scene.member(2, Vote.UNLISTED, State.STRAY);
    assertThat(scene.text()).contains("empty volume");
    assertThat(scene.down(1).unready(1, 60).text()).doesNotContain("empty volume");
  }

  @Test
  void aSplitOrAStrayIsNeverExcusedByYouth() {
    scene.member(2, Vote.UNLISTED, State.STRAY).pod(2, 0);
    assertThat(scene.verdicts()).containsExactly("error stray");
    scene.status = Status.SPLIT;
    assertThat(scene.verdicts()).containsExactly("error split", "error stray");
  }

  @Test
  void aLearnerThatNoJoinWillPromoteIsReported() {
    Scene etcd = new Scene(EngineType.ETCD).member(2, Vote.NON_VOTER, State.SERVING);
    etcd.keepsNonVoters = true;
    assertThat(etcd.verdicts()).containsExactly("warning unpromoted");
  }

  @Test
  void anAddonMayKeepObserversOnceItHasThreeVoters() {
    scene.joiner(3, 60, "memberJoined: true").pod(3, 60).member(3, Vote.NON_VOTER, State.SERVING);
    assertThat(scene.verdicts()).containsExactly("warning unpromoted");
    scene.keepsNonVoters = true;
    assertThat(scene.verdicts()).isEmpty();
    assertThat(scene.member(2, Vote.NON_VOTER, State.SERVING).verdicts())
        .containsExactly("warning unpromoted");
  }

  @Test
  void aListedMemberWithNoPodIsAnOrphan() {
    assertThat(scene.down(3).verdicts()).containsExactly("error orphan");
    assertThat(scene.text()).contains("db-3 (id 3)");
  }

  @Test
  void silenceFromReadyPodsIsNeitherCleanNorALostQuorum() {
    IntStream.range(0, 3).forEach(n -> scene.member(n, Vote.UNKNOWN, State.SILENT));
    scene.status = Status.NO_LEADER;
    assertThat(scene.verdicts()).containsExactly("unchecked");

    IntStream.range(0, 3).forEach(n -> scene.unready(n, 60));
    assertThat(scene.verdicts()).containsExactly("error no-quorum");
  }

  @Test
  void readinessStillCountsWhereTheEngineIsOutOfReach() {
    scene.presumed = Optional.of("a NetworkPolicy");
    assertThat(scene.down(1).unready(1, 60).verdicts())
        .containsExactly("unchecked", "warning degraded");
  }
}
