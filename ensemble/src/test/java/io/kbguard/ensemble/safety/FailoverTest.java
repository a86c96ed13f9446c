package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.add;
import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.remove;
import static io.kbguard.ensemble.safety.Examples.restart;
import static io.kbguard.ensemble.safety.Examples.verdict;
import static io.kbguard.ensemble.safety.Examples.wipe;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FailoverTest {
  private static EnsembleStatus members(String letters) {
    return Examples.asking(letters, new Failover("server"));
  }

  @Test
  void primaryGoesDownOnlyIfAReplicaHasCaughtUp() {
    assertThat(verdict(members("LF"), restart(2))).isEqualTo("allow");
    assertThat(verdict(members("LB"), evict("m0"))).isEqualTo("quorum");
    assertThat(verdict(members("LB"), evict("m1"))).isEqualTo("allow");
    assertThat(verdict(members("LDF"), evict("m0"))).isEqualTo("allow");
    assertThat(verdict(members("LF").withGoing(Set.of("m1")), evict("m0"))).isEqualTo("busy");
  }

  @Test
  void primaryLosesItsDataOnlyIfAReplicaHasCaughtUp() {
    assertThat(verdict(members("LF"), wipe("m0"))).isEqualTo("allow");
    assertThat(verdict(members("LB"), wipe("m0"))).isEqualTo("quorum");
    assertThat(verdict(members("LD"), wipe("m1"))).isEqualTo("allow");
    assertThat(verdict(members("LF"), remove("m1"))).isEqualTo("warn");
    assertThat(verdict(members("LF"), remove("m0", "m1"))).isEqualTo("last-member");
  }

  @Test
  void loneServerMayRestartAndAnyMayBeAdded() {
    assertThat(verdict(members("L"), restart(1))).isEqualTo("warn");
    assertThat(verdict(members("LD"), add("m2"))).isEqualTo("allow");
  }

  @Test
  void twoPrimariesStopEverything() {
    assertThat(verdict(members("LL"), restart(2))).isEqualTo("split");
    assertThat(members("LL").failuresTolerated()).hasValue(-1);
    assertThat(members("LFB").failuresTolerated()).hasValue(1);
  }

  private static EnsembleStatus barring(String letters, boolean lasting) {
    return Examples.asking(
        letters, new Failover("server", Map.of("m1", new Failover.Bar("is barred", lasting))));
  }

  @Test
  void replicaThatWouldNotBePromotedIsNoSuccessor() {
    assertThat(verdict(barring("LFB", true), evict("m0"))).isEqualTo("quorum");
    assertThat(verdict(barring("LFF", true).withGoing(Set.of("m0")), evict("m2")))
        .isEqualTo("busy");
    assertThat(verdict(barring("LF", false), evict("m0"))).isEqualTo("no-failover");
    assertThat(verdict(barring("LF", true), evict("m0"))).isEqualTo("warn");
    assertThat(verdict(barring("LF", true), remove("m0"))).isEqualTo("no-failover");
  }

  @Test
  void onlyServerIsRebuiltOnlyFromABackup() {
    Plan replacement =
        Plan.of("rebuild", Plan.Kind.REBUILD).removing(Set.of("m0")).adding(Set.of("m1"));
    assertThat(verdict(members("L"), wipe("m0"))).isEqualTo("last-copy");
    assertThat(verdict(members("L"), replacement)).isEqualTo("last-copy");
    assertThat(verdict(members("L"), wipe("m0").restorable(true))).isEqualTo("warn");
    assertThat(verdict(Examples.unready(members("D"), "m0"), wipe("m0").restorable(true)))
        .isEqualTo("warn");
  }
}
