package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.clients.Peer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class EtcdJoinIT extends JoinScenarios {
  @Override
  String addon() {
    return "etcd";
  }

  @Override
  boolean hasCaughtUp(Ensemble ensemble, int ordinal) {
    return ensemble.isReady(ordinal) && ensemble.log(ordinal).contains("published local member");
  }

  /** The step itself waits, so the server is never started. */
  @Override
  void awaitIdle(Ensemble ensemble, int ordinal) {
    assertThat(ensemble.component().pod(ordinal).orElseThrow().getStatus().getPhase())
        .isEqualTo("Pending");
  }

  @Override
  void assertElectsNobody(Ensemble ensemble, int ordinal) {
    Patience.until(
        "an election",
        () ->
            ensemble.isReady(ordinal) && ensemble.log(ordinal).contains("starting a new election"));
    assertThat(ensemble.hasMemberFiles(0)).as("the empty pod has started").isFalse();
  }

  @Test
  void curesAPodThatHasFoundedAnotherCluster() {
    Ensemble ensemble = unguardedThree();
    Component component = ensemble.component();
    component.scaleOut(4);
    Patience.until(
        "the error",
        () -> ensemble.log(3).contains("cluster ID mismatch") && component.hasJoined());

    component.upgrade(stage.install(addon(), true, spec -> {}));
    component.replace(3);
    ensemble.assertWhole("the stray pod adopted");
    assertThat(ensemble.stepLog(3)).contains("another cluster");
  }

  @Test
  void joinsUnderTlsAndAfterADataLoad() {
    ObjectNode dataLoad =
        Json.yaml(
            "exec: {command: [bash, -c, 'sed /^initial-cluster-state/s/new/existing/"
                + " $CONFIG_TEMPLATE_PATH >$CONFIG_FILE_PATH']}");
    Ensemble ensemble =
        new Ensemble(
            stage,
            stage.install(
                addon(),
                true,
                spec -> spec.withObject("/lifecycleActions").set("dataLoad", dataLoad)),
            true);
    Component component = ensemble.component();
    component.create(1);
    ensemble.assertWhole("first start with TLS");
    awaitNoPermit(ensemble);
    component.scaleOut(3);
    ensemble.assertWhole("1 to 3 with TLS");
    component.wipe(0);
    ensemble.assertWhole("pod 0 wiped with TLS");

    undoAScaleOut(ensemble);
    component.scaleIn(2);
    ensemble.assertWhole("3 to 2 with TLS");
  }

  @Test
  void removesAStrandedLearnerAndADeadMember() {
    Ensemble ensemble = guarded();
    Component component = ensemble.component();
    component.create(3);
    ensemble.assertWhole("first start");
    undoAScaleOut(ensemble);
    component.scaleOut(4);
    ensemble.assertWhole("3 to 4 over the learner's volume");

    stage.runner().freeze(ensemble.pod(3));
    component.scaleIn(3);
    ensemble.assertWhole("a dead member removed");
  }

  /** No memberLeave is called for a pod that never joined, so only the server can remove it. */
  private static void undoAScaleOut(Ensemble ensemble) {
    Component component = ensemble.component();
    component.pauseJoins(true);
    component.scaleOut(4);
    try (Peer peer = ensemble.peer(0)) {
      Patience.untilAsserted(
          "the learner",
          () -> assertThat(peer.members()).containsEntry(component.workload().fqdn(3), "learner"));
    }
    Patience.until("the learner's data", () -> ensemble.hasMemberFiles(3));
    component.scaleIn(3);
    component.pauseJoins(false);
    ensemble.assertWhole("a scale-out undone");
  }
}
