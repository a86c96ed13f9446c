package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.remove;
import static io.kbguard.ensemble.safety.Examples.restart;
import static io.kbguard.ensemble.safety.Examples.verdict;
import static io.kbguard.ensemble.safety.Examples.wipe;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import io.kbguard.ensemble.safety.CurrentCopies.Kind;
import io.kbguard.ensemble.safety.CurrentCopies.Placement;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CurrentCopiesTest {
  private static Set<String> names(String digits) {
    return digits.chars().mapToObj(digit -> "m" + (char) digit).collect(Collectors.toSet());
  }

  private static Placement piece(String holders, String current, int needed, Kind kind) {
    return new Placement(names(holders), names(current), holders.length(), needed, kind);
  }

  private static Placement piece(String holders, String current, int needed) {
    return piece(holders, current, needed, Kind.REPLICATED);
  }

  private static EnsembleStatus members(String letters, Placement... pieces) {
    return Examples.asking(
        letters,
        new CurrentCopies(
            "partition",
            ImmutableMultiset.copyOf(pieces),
            names("01234".substring(0, letters.length()))));
  }

  private static EnsembleStatus draining(EnsembleStatus status) {
    return status.withMembership(
        new MembershipPolicy(MembershipPolicy.Growth.VOTES_FIRST, true, true, Set.of()));
  }

  @Test
  void currentCopiesAtTheirMinimumStayAndTheOneThatLagsMayGo() {
    EnsembleStatus status = members("LFB", piece("012", "01", 2));
    assertThat(verdict(status, evict("m1"))).isEqualTo("replication");
    assertThat(verdict(status, restart(3))).isEqualTo("replication");
    assertThat(verdict(status, evict("m2"))).isEqualTo("allow");
    assertThat(verdict(status, wipe("m2"))).isEqualTo("allow");
    assertThat(status.failuresTolerated()).hasValue(0);
  }

  @Test
  void memberThatLagsStillKeepsThePiecesThatItIsCurrentFor() {
    EnsembleStatus status = members("LFB", piece("012", "01", 1), piece("02", "2", 1));
    assertThat(verdict(status, evict("m2"))).isEqualTo("replication");
    assertThat(verdict(status, wipe("m2"))).isEqualTo("last-copy");
    assertThat(verdict(status, evict("m1"))).isEqualTo("allow");
  }

  @Test
  void memberThatIsNotHeardMayBeWhatKeepsAPieceWritable() {
    assertThat(verdict(members("LSB", piece("012", "01", 2)), evict("m1")))
        .isEqualTo("replication");
    assertThat(verdict(members("LSF", piece("012", "012", 2)), evict("m1"))).isEqualTo("allow");
    assertThat(verdict(members("LSF", piece("012", "012", 2)), evict("m2")))
        .isEqualTo("replication");
  }

  @Test
  void outageThatNoOrderAvoidsWarnsAndALossOfDataDoesNot() {
    EnsembleStatus status = members("LFF", piece("2", "2", 1));
    assertThat(verdict(status, evict("m2"))).isEqualTo("warn");
    assertThat(verdict(status, wipe("m2"))).isEqualTo("last-copy");
    assertThat(verdict(status, remove("m2"))).isEqualTo("last-copy");
    assertThat(verdict(members("LFD", piece("2", "2", 1)), remove("m2"))).isEqualTo("last-copy");
    assertThat(verdict(members("LFF", piece("2", "2", 1, Kind.EMPTY)), remove("m2")))
        .isEqualTo("allow");
  }

  @Test
  void pieceThatNeedsAllItsCopiesMayLoseOneForAWhileAndNotForGood() {
    EnsembleStatus status = members("LFF", piece("12", "12", 2));
    assertThat(verdict(status, wipe("m2"))).isEqualTo("warn");
    assertThat(verdict(status, remove("m2"))).isEqualTo("replication");
    assertThat(verdict(status.withGoing(Set.of("m1")), evict("m2"))).isEqualTo("busy");
  }

  @Test
  void rollTakesNoMoreAtOnceThanEachPieceCanSpare() {
    EnsembleStatus status = members("LFF", piece("012", "012", 2));
    assertThat(verdict(status, restart(3))).isEqualTo("allow");
    assertThat(verdict(status, Examples.roll(Plan.Kind.ROUTINE, 3, 2))).isEqualTo("replication");
  }

  @Test
  void drainSavesTheOnlyCopyOfAMemberThatWorks() {
    assertThat(verdict(draining(members("LFF", piece("2", "2", 1))), remove("m2")))
        .isEqualTo("allow");
    assertThat(verdict(draining(members("LFF", piece("2", "2", 1))), wipe("m2")))
        .isEqualTo("last-copy");
    assertThat(verdict(draining(members("LFD", piece("2", "", 1))), remove("m2")))
        .isEqualTo("last-copy");
    assertThat(verdict(draining(members("L", piece("0", "0", 1))), remove("m0")))
        .isEqualTo("replication");
  }

  @Test
  void votingCopiesShrinkWhileEachLeaverCanStillBeVotedOut() {
    EnsembleStatus five = members("LFFFF", piece("01234", "01234", 3, Kind.VOTING));
    assertThat(verdict(five, remove("m2", "m3", "m4"))).isEqualTo("allow");
    assertThat(verdict(five, remove("m1", "m2", "m3", "m4"))).isEqualTo("replication");
    assertThat(
            verdict(
                Examples.with(five, MembershipPolicy.Growth.VOTES_FIRST, false),
                remove("m2", "m3", "m4")))
        .isEqualTo("replication");
  }

  @Test
  void nothingIsDestroyedWhileNobodyKnowsWhereThePiecesLie() {
    assertThat(verdict(members("WDD"), wipe("m2"))).isEqualTo("no-quorum");
    assertThat(verdict(members("WDD"), evict("m0"))).isEqualTo("no-quorum");
    assertThat(verdict(members("WDD"), evict("m2"))).isEqualTo("allow");
  }
}
