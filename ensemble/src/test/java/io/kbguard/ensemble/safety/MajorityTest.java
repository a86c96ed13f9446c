package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.add;
import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.later;
import static io.kbguard.ensemble.safety.Examples.quorum;
import static io.kbguard.ensemble.safety.Examples.remove;
import static io.kbguard.ensemble.safety.Examples.restart;
import static io.kbguard.ensemble.safety.Examples.roll;
import static io.kbguard.ensemble.safety.Examples.step;
import static io.kbguard.ensemble.safety.Examples.unjoined;
import static io.kbguard.ensemble.safety.Examples.unready;
import static io.kbguard.ensemble.safety.Examples.verdict;
import static io.kbguard.ensemble.safety.Examples.wipe;
import static io.kbguard.ensemble.safety.Examples.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.MembershipPolicy.Growth;
import io.kbguard.ensemble.safety.Snapshot.Status;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MajorityTest {
  private static final Plan CHANGE = roll(Plan.Kind.CHANGE, 3, 1);

  @ParameterizedTest
  @CsvSource({
    "L, warn",
    "LF, warn",
    "LFF, allow",
    "LFFO, allow",
    "LFFFD, allow",
    "LFD, quorum",
    "LFS, quorum",
    "LFB, quorum",
    "LFW, quorum",
    "LFFD, quorum",
    "LFDO, quorum",
    "LFX, stray",
    "LFFFX, stray",
    "WDD, no-quorum",
    "WD, no-quorum",
    "WWW, electing",
    "SSS, silent",
    "DDD, silent"
  })
  void judgesRestart(String members, String expected) {
    assertThat(verdict(quorum(members), restart(members.length()))).isEqualTo(expected);
  }

  @Test
  void denialGivesNumbersMemberAndNextStep() {
    assertThat(Safety.judge(quorum("LWF"), restart(3)).denial())
        .contains(
            new Verdict.Denial(
                DenialReason.QUORUM,
                "restart would leave 1 of 3 voters, 2 needed: m1 is not serving",
                "Repair m1 first"));
  }

  @Test
  void rollOfSeveralAtOnceNeedsThemAllSpare() {
    assertThat(verdict(quorum("LFFFF"), roll(Plan.Kind.ROUTINE, 5, 2))).isEqualTo("allow");
    assertThat(
            Safety.judge(quorum("LFF"), roll(Plan.Kind.ROUTINE, 3, 2))
                .denial()
                .orElseThrow()
                .advice())
        .contains("maxUnavailable");
  }

  @Test
  void changeIsRepairOnlyWhileSomePodIsNotReady() {
    assertThat(verdict(quorum("LFW"), CHANGE)).isEqualTo("quorum");
    assertThat(verdict(unready(quorum("LFD"), "m2"), CHANGE)).isEqualTo("warn");
    assertThat(verdict(unready(quorum("LFD"), "m2"), step("m1"))).isEqualTo("quorum");
    assertThat(verdict(unready(quorum("SSD"), "m2"), CHANGE)).isEqualTo("warn");
  }

  @Test
  void lostQuorumLetsChangesPassOnceNoElectionCanBeUnderWay() {
    assertThat(verdict(quorum("WDD"), CHANGE)).isEqualTo("warn");
    assertThat(verdict(quorum("WWW"), CHANGE)).isEqualTo("electing");
    assertThat(verdict(later(quorum("WWW")), CHANGE)).isEqualTo("warn");
    assertThat(verdict(quorum("WD"), step("m0"))).isEqualTo("electing");
    assertThat(verdict(later(quorum("WWW")), step("m0"))).isEqualTo("warn");
  }

  @Test
  void restartPassesWhenMembersAreUpButElectNobody() {
    assertThat(verdict(later(quorum("WWW")), restart(3))).isEqualTo("warn");
    assertThat(verdict(later(quorum("WDD")), restart(3))).isEqualTo("no-quorum");
    assertThat(verdict(unready(quorum("DDD"), "m0", "m1", "m2"), restart(3))).isEqualTo("allow");
  }

  @Test
  void leaderWithFrozenFollowersIsNoQuorum() {
    EnsembleStatus frozen = quorum("LSS", Status.STALLED);

    assertThat(verdict(later(frozen), restart(3))).isEqualTo("no-quorum");
    assertThat(verdict(frozen, CHANGE)).isEqualTo("electing");
    assertThat(verdict(frozen, evict("m1"))).isEqualTo("allow");
    assertThat(frozen.failuresTolerated().orElseThrow()).isNegative();
  }

  @Test
  void splitStopsEverythingThatTouchesLiveMembers() {
    EnsembleStatus split = later(quorum("LLF", Status.SPLIT));

    assertThat(
            Stream.of(restart(3), CHANGE, evict("m0"), remove("m2"), add("m3"))
                .map(plan -> verdict(split, plan)))
        .containsOnly("split");
  }

  @Test
  void strangerInSplitMayHoldTheDataUnlessItNeverJoined() {
    EnsembleStatus split = quorum("LFXU", Status.SPLIT);

    assertThat(verdict(split, evict("m2"))).isEqualTo("split");
    assertThat(verdict(split, wipe("m2"))).isEqualTo("split");
    assertThat(verdict(split, remove("m3"))).isEqualTo("allow");
    assertThat(verdict(unjoined(split, "m2"), remove("m2"))).isEqualTo("allow");
  }

  @Test
  void memberThatOnlySeemsOutMayHoldTheQuorum() {
    assertThat(verdict(quorum("LBD"), evict("m1"))).isEqualTo("quorum");
    assertThat(verdict(quorum("LSD"), evict("m1"))).isEqualTo("quorum");
    assertThat(verdict(quorum("LFB"), evict("m2"))).isEqualTo("allow");
  }

  @Test
  void clearedMemberHoldsOthersButNotItselfOrRepairs() {
    EnsembleStatus busy = quorum("LFF").withGoing(Set.of("m1"));

    assertThat(verdict(busy, evict("m2"))).isEqualTo("busy");
    assertThat(verdict(busy, evict("m1"))).isEqualTo("allow");
    assertThat(verdict(quorum("LFD").withGoing(Set.of("m1")), evict("m1"))).isEqualTo("quorum");
    assertThat(verdict(quorum("LFD").withGoing(Set.of("m1")), wipe("m2"))).isEqualTo("allow");
    assertThat(verdict(quorum("LF").withGoing(Set.of("m1")), evict("m0"))).isEqualTo("busy");
  }

  @Test
  void scaleInCountsTheHealthyOutFirst() {
    assertThat(verdict(quorum("LFFF"), remove("m3"))).isEqualTo("allow");
    assertThat(verdict(quorum("LFF"), remove("m1", "m2"))).isEqualTo("warn");
    assertThat(verdict(quorum("LFD"), remove("m2"))).isEqualTo("warn");
    assertThat(verdict(quorum("LFD"), remove("m1"))).isEqualTo("quorum");
    assertThat(verdict(quorum("LFD"), remove("m1", "m2"))).isEqualTo("quorum");
    assertThat(verdict(quorum("WDD"), remove("m2"))).isEqualTo("no-quorum");
    assertThat(verdict(quorum("LFF"), remove("m0", "m1", "m2"))).isEqualTo("last-member");
  }

  @Test
  void withoutMemberLeaveTheOldMajorityMustStay() {
    EnsembleStatus fixedList = with(quorum("LFF"), Growth.VOTES_FIRST, false);

    assertThat(verdict(fixedList, remove("m2"))).isEqualTo("warn");
    assertThat(verdict(fixedList, remove("m1", "m2"))).isEqualTo("no-member-leave");
    assertThat(verdict(with(quorum("WDD"), Growth.VOTES_FIRST, false), add("m1", "m2")))
        .isEqualTo("allow");
  }

  @Test
  void podThatNeverJoinedMayGoWithoutQuorum() {
    assertThat(verdict(quorum("LFDU"), remove("m3"))).isEqualTo("allow");
    assertThat(verdict(unjoined(quorum("WD"), "m1"), remove("m1"))).isEqualTo("allow");
    assertThat(verdict(unjoined(quorum("SSSD"), "m3"), remove("m3"))).isEqualTo("allow");
  }

  @Test
  void scaleOutDependsOnWhenTheNewMemberVotes() {
    assertThat(verdict(quorum("LFF"), add("m3"))).isEqualTo("allow");
    assertThat(verdict(quorum("L"), add("m1"))).isEqualTo("unsafe-join");
    assertThat(verdict(quorum("LFD"), add("m3"))).isEqualTo("unsafe-join");
    assertThat(verdict(with(quorum("LFD"), Growth.CATCHES_UP_FIRST, true), add("m3")))
        .isEqualTo("allow");
    assertThat(
            verdict(
                quorum("LFD"),
                Plan.of("rebuild", Plan.Kind.REBUILD).removing(Set.of("m2")).adding(Set.of("m3"))))
        .isEqualTo("allow");
    assertThat(verdict(with(quorum("LFF"), Growth.DEADLOCKS, true), add("m3")))
        .isEqualTo("join-deadlock");
  }

  @ParameterizedTest
  @CsvSource({
    "LFD, true, true",
    "LFD, false, false",
    "LFB, true, false",
    "LFS, true, false",
    "WDD, true, false"
  })
  void refusedScaleOutOffersARemovalOnlyWhereThatHelps(
      String members, boolean leaves, boolean offered) {
    Verdict verdict = Safety.judge(with(quorum(members), Growth.VOTES_FIRST, leaves), add("m3"));

    assertThat(verdict.denial().orElseThrow().advice().contains("or remove m2")).isEqualTo(offered);
  }

  @ParameterizedTest
  @CsvSource({
    "m0, leads already",
    "m2, has not caught up",
    "m4, has no vote",
    "m9, is not a member"
  })
  void switchoverListsThoseThatQualify(String candidate, String why) {
    Verdict.Denial denial =
        Safety.judge(
                quorum("LFBFO"), Plan.of("switchover", Plan.Kind.SWITCHOVER).promoting(candidate))
            .denial()
            .orElseThrow();

    assertThat(denial.finding()).endsWith(candidate + " " + why);
    assertThat(denial.advice()).endsWith("m1, m3");
  }

  @Test
  void memberThatDoesNotServeMayStillBeWhatKeepsTheQuorum() {
    assertThat(verdict(quorum("LFW"), evict("m2"))).isEqualTo("allow");
    assertThat(verdict(quorum("LWD"), evict("m1"))).isEqualTo("quorum");
  }

  @Test
  void listOfAMinorityCostsNobodyAVolume() {
    assertThat(verdict(quorum("UUL"), wipe("m0"))).isEqualTo("minority-list");
    assertThat(verdict(quorum("UUL"), remove("m0", "m1"))).isEqualTo("minority-list");
    assertThat(verdict(unjoined(quorum("LUU"), "m1", "m2"), remove("m1", "m2"))).isEqualTo("allow");
    EnsembleStatus byHand = with(quorum("LUU"), Growth.VOTES_FIRST, false);
    assertThat(verdict(byHand, remove("m1", "m2"))).isEqualTo("allow");
  }

  @Test
  void memberThatIsGoingDownBearsNothing() {
    assertThat(quorum("LFF").withGoing(Set.of("m1")).failuresTolerated().orElseThrow()).isZero();
  }

  @Test
  void groupThatDropsAbsentMembersMayBeMendedFromOne() {
    EnsembleStatus status = Examples.asking("LWW", new Majority(true));
    assertThat(verdict(status, wipe("m1"))).isEqualTo("allow");
    assertThat(verdict(status, evict("m1"))).isEqualTo("allow");
    assertThat(verdict(status, evict("m0"))).isEqualTo("quorum");
  }
}
