package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.asking;
import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.quorum;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import io.kbguard.ensemble.safety.CurrentCopies.Placement;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbsencesTest {
  private static EnsembleStatus unprobed(String letters) {
    List<MemberStatus> members =
        Examples.members(letters).stream()
            .map(each -> each.with(MemberStatus.Vote.NON_VOTER))
            .toList();
    return Examples.of(Snapshot.of(members, Snapshot.Status.LED, "", new PodReadiness("no probe")));
  }

  private static Set<String> names(String ordinals) {
    return ordinals
        .chars()
        .filter(Character::isDigit)
        .mapToObj(each -> "m" + (char) each)
        .collect(Collectors.toSet());
  }

  @ParameterizedTest
  @CsvSource({
    "LFF, 0, false",
    "LFF, 01, true",
    "LFD, 1, true",
    "LFD, 2, false",
    "L, 0, true",
    "LF, 1, true",
    "LFFFF, 01, false",
    "LFFO, 03, false"
  })
  void lossStopsAnEnsembleThatKeepsNoMajority(String members, String lost, boolean stops) {
    assertThat(Absences.outage(quorum(members), "the loss", names(lost)).isPresent())
        .isEqualTo(stops);
  }

  @ParameterizedTest
  @CsvSource({"LF, 0, false", "LF, 01, true", "LB, 0, true", "LB, 1, false", "L, 0, true"})
  void lossStopsAPrimaryThatKeepsNoSuccessor(String members, String lost, boolean stops) {
    assertThat(
            Absences.outage(asking(members, new Failover("node")), "the loss", names(lost))
                .isPresent())
        .isEqualTo(stops);
  }

  @Test
  void lossCountsAMemberThatIsClearedToGo() {
    assertThat(Absences.outage(quorum("LFF").withGoing(names("2")), "the loss", names("1")))
        .isPresent();
  }

  @Test
  void lossOfEveryPodStopsAnEngineWithoutAProbe() {
    EnsembleStatus pair = unprobed("FF");

    assertThat(Absences.outage(pair, "the loss", names("01"))).isPresent();
    assertThat(Absences.outage(pair, "the loss", names("0"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "LFF, -, false",
    "LFF, 1, true",
    "LFD, -, false",
    "LFD, 2, true",
    "LFFFD, 1, false",
    "LFFFD, 12, true",
    "WDD, -, false"
  })
  void refusalLastsOnlyIfNoRecoveryLiftsIt(String members, String gone, boolean never) {
    assertThat(Absences.neverPasses(quorum(members), evict("m0"), names(gone))).isEqualTo(never);
  }

  @Test
  void recoveryAlsoRestoresWhatTheEngineSaidOfAMember() {
    EnsembleStatus voters =
        asking(
            "LFFFD", new LeaderlessMajority("voter", "agree", names("01234"), names("0123"), 5, 1));
    Placement placement =
        new Placement(names("0123"), names("012"), 4, 2, CurrentCopies.Kind.REPLICATED);
    EnsembleStatus copies =
        asking(
            "LFFD", new CurrentCopies("partition", ImmutableMultiset.of(placement), names("0123")));

    for (EnsembleStatus status : List.of(voters, copies)) {
      assertThat(Safety.judge(status.withGoing(names("1")), evict("m0")).allowed()).isFalse();
      assertThat(Absences.neverPasses(status, evict("m0"), names("1"))).isFalse();
      assertThat(Absences.neverPasses(status, evict("m0"), names("12"))).isTrue();
    }
  }

  @Test
  void withoutAProbeOnlyAMemberThatWasLetGoHoldsUpTheNextForEver() {
    EnsembleStatus status = unprobed("FFD");

    assertThat(Absences.neverPasses(status, evict("m0"), names("2"))).isFalse();
    assertThat(Absences.neverPasses(status.withGoing(names("2")), evict("m0"), names("2")))
        .isTrue();
  }
}
