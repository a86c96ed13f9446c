package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.remove;
import static io.kbguard.ensemble.safety.Examples.restart;
import static io.kbguard.ensemble.safety.Examples.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LeaderlessMajorityTest {
  private static EnsembleStatus members(String letters, int listed, int minimum) {
    List<MemberStatus> members = Examples.members(letters);
    return Examples.asking(
        letters,
        new LeaderlessMajority(
            "Sentinel",
            "agree",
            members.stream().map(MemberStatus::name).collect(Collectors.toSet()),
            members.stream()
                .filter(MemberStatus::serves)
                .map(MemberStatus::name)
                .collect(Collectors.toSet()),
            listed,
            minimum));
  }

  @Test
  void workingMemberStaysWhileOthersAreOutAndThoseMayGo() {
    assertThat(verdict(members("FFF", 3, 2), restart(3))).isEqualTo("allow");
    assertThat(verdict(members("FFW", 3, 2), evict("m0"))).isEqualTo("quorum");
    assertThat(verdict(Examples.later(members("FWW", 3, 2)), evict("m0"))).isEqualTo("quorum");
    assertThat(verdict(members("FWW", 3, 2), remove("m2"))).isEqualTo("allow");
    assertThat(members("FWW", 3, 2).failuresTolerated()).hasValue(-1);
  }

  @Test
  void membersThatAreGoneAndTheEnginesOwnMinimumBothCount() {
    assertThat(verdict(members("FFF", 5, 2), evict("m0"))).isEqualTo("quorum");
    assertThat(verdict(members("FFF", 3, 2), remove("m2"))).isEqualTo("allow");
    assertThat(verdict(members("FFF", 3, 2), remove("m1", "m2"))).isEqualTo("quorum");
    assertThat(verdict(members("FFF", 3, 1), remove("m1", "m2"))).isEqualTo("allow");
  }

  @Test
  void tooFewToSpareOneMayStillRestart() {
    assertThat(verdict(members("FF", 2, 2), evict("m0"))).isEqualTo("warn");
    assertThat(verdict(members("FF", 2, 2).withGoing(Set.of("m1")), evict("m0"))).isEqualTo("busy");
  }
}
