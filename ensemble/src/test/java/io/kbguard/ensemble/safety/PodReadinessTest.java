package io.kbguard.ensemble.safety;

import static io.kbguard.ensemble.safety.Examples.add;
import static io.kbguard.ensemble.safety.Examples.evict;
import static io.kbguard.ensemble.safety.Examples.restart;
import static io.kbguard.ensemble.safety.Examples.verdict;
import static io.kbguard.ensemble.safety.Examples.wipe;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PodReadinessTest {
  private static EnsembleStatus pods(String letters) {
    return Examples.asking(letters, new PodReadiness("there is no probe"));
  }

  @Test
  void certainLossIsRefused() {
    Plan switchover = Plan.of("switchover", Plan.Kind.SWITCHOVER).promoting("m2");

    assertThat(verdict(pods("LFD"), evict("m1"))).isEqualTo("quorum");
    assertThat(verdict(pods("LFD"), switchover)).isEqualTo("candidate");
    assertThat(verdict(pods("FDD"), wipe("m1"))).isEqualTo("no-quorum");
  }

  @Test
  void allElsePassesWithAWarningThatSaysWhyTheEngineWasNotAsked() {
    assertThat(verdict(pods("LFD"), add("m3"))).isEqualTo("warn");
    assertThat(verdict(pods("FD"), wipe("m1"))).isEqualTo("warn");
    assertThat(Safety.judge(pods("OOO"), restart(3)))
        .isEqualTo(Verdict.warn("judged from roles and readiness alone: there is no probe"));
  }
}
