package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ZooKeeperJoinIT extends JoinScenarios {
  @Override
  String addon() {
    return "zookeeper";
  }

  @Override
  boolean hasCaughtUp(Ensemble ensemble, int ordinal) {
    return ensemble.ledger().writesThrough(ordinal) > 0;
  }

  /** The server runs, so that under OrderedReady it holds up none of its peers. */
  @Override
  void awaitIdle(Ensemble ensemble, int ordinal) {
    Patience.until("the empty server's start", () -> ensemble.isReady(ordinal));
  }

  @Override
  void assertElectsNobody(Ensemble ensemble, int ordinal) {
    Patience.until(
        "an election",
        () -> ensemble.isReady(ordinal) && ensemble.log(ordinal).contains("LOOKING"));
    Patience.throughout(
        "no winner", () -> assertThat(ensemble.log(ordinal)).doesNotContain("LEADING"));
  }

  @Test
  void replacesAFounderThatStartedWithoutItsPermit() {
    Ensemble ensemble = guarded();
    ensemble.component().pausePods(true);
    ensemble.component().create(1);
    GUARD.stop();
    ensemble.component().pausePods(false);
    assertFoundsNothing(ensemble, 0);

    GUARD.start();
    ensemble.assertWhole("the server's return");
    awaitNoPermit(ensemble);
  }
}
