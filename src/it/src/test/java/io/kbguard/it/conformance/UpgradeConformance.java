package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Upgrades and outages of the control plane, under a running ZooKeeper and a running etcd. */
class UpgradeConformance {
  /** The first release whose stored data every later one must open. */
  private static final String FIRST_RELEASE = "ee7b1c4";

  @RegisterExtension final Scenario scenario = new Scenario();

  private List<Ensembles> both(ControlPlane plane) {
    List<Ensembles> both =
        Stream.of(Addon.values())
            .map(addon -> scenario.create(plane, addon, 3, "componentSpecs: [%s]"::formatted))
            .toList();
    both.forEach(ensemble -> ensemble.assertWhole(3));
    return both;
  }

  /** Returns the pods that a change restarts, once KubeBlocks has looked at everything again. */
  private static List<String> restartedBy(List<Ensembles> all, Runnable change) {
    Map<Ensembles, Map<String, String>> before =
        all.stream().collect(Collectors.toMap(each -> each, each -> each.cluster().starts()));
    change.run();
    // One kind at a time, since KubeBlocks drops the restart for a changed script if its write of
    // the InstanceSet meets a conflict.
    for (String kind : List.of("instancesets", "components", "clusters")) {
      for (Ensembles each : all) {
        each.cluster()
            .kubectl("annotate", "--overwrite", "--all", kind, "looked-at=" + Instant.now())
            .orFail();
      }
      // Nothing tells that a reconciliation has ended with no effect. A roll begins within seconds.
      Patience.throughout(
          "the reconciliation",
          Duration.ofSeconds(12),
          () -> all.forEach(each -> assertThat(each.cluster().pods()).isNotEmpty()));
    }
    all.forEach(each -> each.assertWhole(3));
    return all.stream()
        .flatMap(each -> each.cluster().restartedSince(before.get(each)).stream())
        .toList();
  }

  private static void scaleOut(List<Ensembles> all) {
    all.stream()
        .map(each -> OpsRequest.scale(each.cluster(), each.addon().id(), 1).send())
        .toList()
        .forEach(OpsRequest::awaitSuccess);
    all.forEach(each -> each.assertWhole(4));
  }

  private static void upgradeAddons(ControlPlane plane) {
    Stream.of(Addon.values()).forEach(addon -> plane.upgradeAddon(addon.id()));
  }

  /**
   * Returns the pods that restart as KubeBlocks is upgraded, and those that do as its addons are.
   */
  private static List<List<String>> upgradeKubeBlocksThenAddons(
      ControlPlane plane, List<Ensembles> all) {
    // Helm would delete the old definition's renderer, and KubeBlocks then a ConfigMap that the
    // running pods mount.
    plane
        .api()
        .kubectl("annotate", "paramconfigrenderers", "--all", "helm.sh/resource-policy=keep")
        .orFail();
    return List.of(
        restartedBy(all, () -> plane.upgradeKubeBlocks(KubeBlocksRelease.current())),
        restartedBy(all, () -> upgradeAddons(plane)));
  }

  @Test
  void upgradesKubeBlocksAndItsAddons() {
    ControlPlane plane =
        scenario.own(new ControlPlane(KubeBlocksRelease.earlier())).withKbguard(Tools.ROOT);
    List<Ensembles> all = both(plane);
    List<List<String>> restarted = upgradeKubeBlocksThenAddons(plane, all);
    System.out.println("Restarted by the upgrades of KubeBlocks and its addons: " + restarted);
    if (!restarted.stream().allMatch(List::isEmpty)) {
      ControlPlane control = scenario.own(new ControlPlane(KubeBlocksRelease.earlier()));
      List<List<String>> anyway = upgradeKubeBlocksThenAddons(control, both(control));
      assertThat(restarted)
          .zipSatisfy(anyway, (with, without) -> assertThat(without).containsAll(with));
    }

    String fields = "upgrade: {components: [{componentName: %s, componentDefinitionName: %s}]}";
    all.stream()
        .map(
            each ->
                OpsRequest.of(
                        each.cluster(),
                        "Upgrade",
                        fields,
                        each.addon().id(),
                        plane.definition(each.addon().id()))
                    .send())
        .toList()
        .forEach(OpsRequest::awaitSuccess);
    all.forEach(each -> each.assertWhole(3));
    scaleOut(all);
  }

  @Test
  void upgradesKbguard() {
    ControlPlane plane =
        scenario
            .own(new ControlPlane(KubeBlocksRelease.current()))
            .withKbguard(builtAt(FIRST_RELEASE));
    List<Ensembles> all = both(plane);
    assertThat(restartedBy(all, () -> plane.upgradeKbguard(Tools.ROOT))).isEmpty();
    assertThat(restartedBy(all, () -> upgradeAddons(plane))).isEmpty();
    scaleOut(all);
  }

  private static Path builtAt(String commit) {
    Path checkout = Tools.ROOT.resolve(".tools/kbguard-" + commit);
    if (!Files.exists(Tools.launcherOf(checkout))) {
      String build =
          "mkdir -p \"$0\" && git archive \"$1\" | tar -x -C \"$0\" && \"$0/kbguard\" --version";
      Program.of("sh", "-c", build, checkout, commit)
          .in(Tools.ROOT)
          .limit(Duration.ofMinutes(20))
          .run()
          .orFail();
    }
    return checkout;
  }

  @Test
  void goesOnWhileKbguardIsDown() {
    ControlPlane plane =
        scenario.own(new ControlPlane(KubeBlocksRelease.current())).withKbguard(Tools.ROOT);
    List<Ensembles> all = both(plane);
    assertThat(restartedBy(all, plane.kbguard()::killAll)).isEmpty();
    Ensembles late = scenario.create(plane, Addon.ETCD, 1, "componentSpecs: [%s]"::formatted);
    replaceAPodAndScaleOut(all);

    assertThat(late.cluster().pods())
        .as("the pods of a Cluster that would have no permit")
        .isEmpty();
    plane.kbguard().add(1);
    late.assertWhole(1);
  }

  @Test
  void goesOnOnceKbguardIsUninstalled() {
    ControlPlane plane =
        scenario.own(new ControlPlane(KubeBlocksRelease.current())).withKbguard(Tools.ROOT);
    List<Ensembles> all = both(plane);
    assertThat(plane.kbguard().uninstall().failure())
        .contains(plane.definition("etcd"), plane.definition("zookeeper"));
    Runnable uninstall =
        () -> {
          plane.kbguard().helm("uninstall", Chart.NAME, "--no-hooks").orFail();
          plane.kbguard().killAll();
        };
    assertThat(restartedBy(all, uninstall)).isEmpty();
    replaceAPodAndScaleOut(all);
  }

  private static void replaceAPodAndScaleOut(List<Ensembles> all) {
    for (Ensembles each : all) {
      each.cluster().takeDown(each.pod(0));
      each.cluster().revive(each.pod(0));
    }
    all.forEach(each -> each.assertWhole(3));
    scaleOut(all);
  }
}
