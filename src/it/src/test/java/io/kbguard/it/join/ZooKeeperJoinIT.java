package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.clients.Peer;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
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
  @Tag("long")
  void finishesAScaleOutThatFindsTheOnlyMemberStopped() {
    Ensemble ensemble = guarded();
    Component component = ensemble.component();
    component.create(1);
    ensemble.assertWhole("first start");
    awaitNoPermit(ensemble);
    component.stop();

    // Pod 0 starts first, and cannot know that no later pod has ever had data.
    component.scaleOut(3);

    ensemble.assertWhole("1 to 3, from a stop");
  }

  @Test
  void replacesAStrayBesideAMajority() throws IOException {
    Ensemble ensemble = guarded();
    Component component = ensemble.component();
    component.create(3);
    ensemble.assertWhole("first start");
    awaitNoPermit(ensemble);
    ensemble.ledger().close();
    String script =
        """
        rm -r version-2 "$1/version-2"
        touch "$1/initialize"
        echo "server.2=$0:2888:3888:participant" >kbguard/members.list
        echo dynamicConfigFile=/bitnami/zookeeper/data/kbguard/members.list >kbguard/zoo.cfg
        """;

    // The container restarts as an ensemble of one, with no run of the step.
    stage.runner().freeze(ensemble.pod(2));
    Program.of("sh", "-ec", script, component.workload().fqdn(2), volume(ensemble, 2, 1))
        .in(volume(ensemble, 2, 0))
        .run()
        .orFail();
    stage.runner().kill(ensemble.pod(2), addon());
    stage.runner().thaw(ensemble.pod(2));

    Patience.until("the stray's end", () -> ensemble.stepLog(2).contains("does not share"));
    try (Peer peer = ensemble.peer(2)) {
      Patience.untilAsserted(
          "the real keys",
          () -> assertThat(peer.keys()).containsAll(ensemble.ledger().acknowledged()));
    }
  }

  @Test
  void waitsForAPersonsChoiceWhenMostMembersHaveLostTheirLogs() {
    Ensemble ensemble = guarded();
    Component component = ensemble.component();
    component.create(3);
    ensemble.assertWhole("first start");
    awaitNoPermit(ensemble);
    // With pod 2 away, no write is acknowledged that pod 0 has not logged.
    ensemble.hold(2);
    component.replace(2);
    int writes = ensemble.ledger().writesThrough(0);
    Patience.until("a write", () -> ensemble.ledger().writesThrough(0) > writes + 2);
    component.stop();
    for (int ordinal : List.of(1, 2)) {
      Program.of("rm", "-r", "version-2").in(volume(ensemble, ordinal, 1)).run().orFail();
    }
    ensemble.unhold(2);
    component.start();
    Patience.until("the doubt", () -> ensemble.stepLog(1).contains("kbguard choose"));

    Program.of(Tools.KBGUARD, "choose", component.workload().cluster(), "--yes")
        .with("--pod", ensemble.pod(0), "-n", stage.store().namespace())
        .with("--kubeconfig", stage.store().api().kubeconfig())
        .run()
        .orFail();

    ensemble.assertWhole("kbguard choose");
    awaitNoPermit(ensemble);
  }

  private Path volume(Ensemble ensemble, int ordinal, int index) {
    return stage.runner().volume(ensemble.component().workload().claims(ordinal).get(index));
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
