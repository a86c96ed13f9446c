package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.Images;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What the join step promises for every engine. The addons are those that fail in {@link
 * UnguardedIT}; only the opt-in label differs.
 */
abstract class JoinScenarios {
  @RegisterExtension static final Guard GUARD = new Guard();
  @RegisterExtension final Stage stage = new Stage(Images::byName);

  abstract String addon();

  /** Whether a new pod follows the leader, with or without a vote. */
  abstract boolean hasCaughtUp(Ensemble ensemble, int ordinal);

  /** Waits until a pod that found no peer has got as far as it ever will alone. */
  abstract void awaitIdle(Ensemble ensemble, int ordinal);

  /** Checks that a member with data wins no election, while its only peer is an empty pod. */
  abstract void assertElectsNobody(Ensemble ensemble, int ordinal);

  @Test
  void growsFromOneToFiveAndBackOverKeptVolumes() {
    Ensemble ensemble = guarded();
    Component component = ensemble.component();
    component.create(1);
    ensemble.assertWhole("first start");
    component.scaleOut(3);
    ensemble.assertWhole("1 to 3");
    component.scaleOut(5);
    ensemble.assertWhole("3 to 5");
    component.scaleIn(3);
    ensemble.assertWhole("5 to 3");
    assertThat(ensemble.hasMemberFiles(3) && ensemble.hasMemberFiles(4))
        .as("volumes kept")
        .isTrue();
    component.scaleOut(5);
    ensemble.assertWhole("3 to 5 over kept volumes");

    GUARD.stop();
    component.stop();
    component.start();
    ensemble.assertWhole("restart of all pods with the server down");
  }

  @Test
  void takesAFourthMemberAndBringsBackWipedOnes() {
    Ensemble ensemble = guarded();
    Component component = ensemble.component();
    component.create(3);
    ensemble.assertWhole("first start");
    awaitNoPermit(ensemble);

    component.pauseJoins(true);
    component.scaleOut(4);
    Patience.until("the new member's data", () -> hasCaughtUp(ensemble, 3));
    stage.runner().kill(ensemble.pod(3), addon());
    component.pauseJoins(false);
    ensemble.assertWhole("3 to 4, with a crash before memberJoin");
    Patience.until("a repeated memberJoin", () -> component.call("memberJoin", 3));

    component.wipe(3);
    ensemble.assertWhole("pod 3 wiped");
    component.wipe(0);
    ensemble.assertWhole("pod 0 wiped");

    List<String> peers = List.of(ensemble.pod(1), ensemble.pod(2), ensemble.pod(3));
    peers.forEach(stage.runner()::freeze);
    component.wipe(0);
    assertFoundsNothing(ensemble, 0);
    peers.forEach(stage.runner()::thaw);
    ensemble.assertWhole("pod 0 wiped while its peers were silent");
  }

  @Test
  void adoptsARunningClusterPodByPod() {
    Ensemble ensemble = unguardedThree();
    Component component = ensemble.component();
    component.upgrade(stage.install(addon(), true, spec -> {}));
    for (int ordinal = 2; ordinal >= 0; ordinal--) {
      component.replace(ordinal);
      ensemble.assertWhole("pod " + ordinal + " adopted");
      assertThat(ensemble.stepLog(ordinal)).contains("has data");
    }
    component.scaleOut(4);
    ensemble.assertWhole("3 to 4 after adoption");
  }

  @Test
  @Tag("long")
  void foundsNothingWhenAdoptedWhileStoppedOrMadeAgainOverKeptClaims() {
    Ensemble ensemble = unguardedThree();
    Component component = ensemble.component();
    component.stop();
    component.upgrade(stage.install(addon(), true, spec -> {}));
    startWithPodZeroWiped(ensemble, component::start);
    ensemble.assertWhole("adopted while stopped");

    component.delete();
    startWithPodZeroWiped(ensemble, () -> component.create(3));
    ensemble.assertWhole("made again over kept claims");
  }

  @Test
  void foundsNothingAfterALeaderCameAndWentUnseen() {
    Ensemble ensemble =
        new Ensemble(
            stage,
            stage.install(addon(), true, spec -> spec.put("podManagementPolicy", "Parallel")),
            false);
    Component component = ensemble.component();
    ensemble.hold(0, 1, 2);
    component.create(3);
    Patience.until("three permits", () -> permits(ensemble) == 3);
    GUARD.stop();
    ensemble.unhold(0, 1, 2);
    ensemble.assertWhole("first start, in parallel and unseen");
    component.stop();
    startWithPodZeroWiped(
        ensemble,
        () -> {
          GUARD.start();
          component.start();
        });
    ensemble.assertWhole("pod 0 wiped under a permit that was never withdrawn");
    awaitNoPermit(ensemble);
  }

  @Test
  @Tag("long")
  void foundsWhenAPersonGrantsThePermitThatWasMissed() {
    Ensemble ensemble = guarded();
    GUARD.stop();
    ensemble.component().create(3);
    GUARD.start();
    assertFoundsNothing(ensemble, 0);

    Program.of(Tools.KBGUARD, "permit", ensemble.component().workload().cluster(), "--yes")
        .with("-n", stage.store().namespace(), "--kubeconfig", stage.store().api().kubeconfig())
        .run()
        .orFail();
    ensemble.assertWhole("kbguard permit");
    awaitNoPermit(ensemble);
  }

  Ensemble guarded() {
    return new Ensemble(stage, stage.install(addon(), true, spec -> {}), false);
  }

  Ensemble unguardedThree() {
    Ensemble ensemble = new Ensemble(stage, stage.install(addon(), false, spec -> {}), false);
    ensemble.component().create(3);
    ensemble.assertWhole("first start without kbguard");
    return ensemble;
  }

  /** Pod 0 comes up empty and alone, which is when it would found. Then its peers may follow. */
  private void startWithPodZeroWiped(Ensemble ensemble, Runnable start) {
    ensemble.component().wipe(0);
    ensemble.hold(1, 2);
    start.run();
    assertFoundsNothing(ensemble, 0);
    ensemble.unhold(1);
    assertElectsNobody(ensemble, 1);
    ensemble.unhold(2);
  }

  void assertFoundsNothing(Ensemble ensemble, int ordinal) {
    Patience.untilAsserted(
        "the step's verdict", () -> assertThat(ensemble.stepLog(ordinal)).contains("no permit"));
    awaitIdle(ensemble, ordinal);
    int writes = ensemble.ledger().writesThrough(ordinal);
    Patience.throughout(
        "nothing is founded",
        () -> {
          assertThat(permits(ensemble)).as("pods with a permit").isZero();
          assertThat(ensemble.hasMemberFiles(ordinal)).as("a founder's files").isFalse();
          assertThat(ensemble.ledger().writesThrough(ordinal)).as("writes").isEqualTo(writes);
        });
  }

  static void awaitNoPermit(Ensemble ensemble) {
    Patience.until(
        "the end of the permit",
        () ->
            permits(ensemble) == 0
                && !ensemble
                    .component()
                    .instanceSet()
                    .at("/metadata/annotations")
                    .has("kbguard.io/permit"));
  }

  private static long permits(Ensemble ensemble) {
    return IntStream.range(0, ensemble.component().replicas())
        .mapToObj(ensemble.component()::pod)
        .flatMap(Optional::stream)
        .filter(pod -> pod.getMetadata().getAnnotations().containsKey("kbguard.io/founders"))
        .count();
  }
}
