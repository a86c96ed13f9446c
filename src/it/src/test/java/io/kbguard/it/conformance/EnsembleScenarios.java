package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.PodRunner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What users do with a ZooKeeper or an etcd, under the real manager and with kbguard. */
abstract class EnsembleScenarios {
  @RegisterExtension final Scenario scenario = new Scenario();

  final ControlPlane plane = ControlPlane.guarded();
  final Addon addon;

  EnsembleScenarios(Addon addon) {
    this.addon = addon;
  }

  /** Changes a setting that takes a restart, and returns a check that a pod has it. */
  abstract Consumer<String> reconfigure(Deployed cluster);

  Ensembles running(int replicas) {
    return scenario.running(plane, addon, replicas);
  }

  /** Gives the Cluster its own copy of one of the addon's templates, with a change. */
  void replaceTemplate(Deployed cluster, String config, UnaryOperator<String> change) {
    ConfigTemplates.copy(cluster, plane.definition(addon.id()), config, change);
    String patch =
        "[{op: add, path: /spec/componentSpecs/0/configs, value: [{name: %1$s, configMap: {name:"
            + " %1$s}}]}]";
    cluster
        .kubectl("patch", "cluster", Deployed.NAME, "--type=json", "-p", patch.formatted(config))
        .orFail();
  }

  private static void awaitRoll(Ensembles ensemble, Map<String, String> before) {
    Patience.untilAsserted(
        "the roll",
        () -> assertThat(ensemble.cluster().restartedSince(before)).hasSize(before.size()));
    ensemble.assertWhole(before.size());
  }

  @Test
  void scalesFromOneToThreeToFiveToThree() {
    Ensembles ensemble = running(1);
    int size = 1;
    for (int change : new int[] {2, 2, -2}) {
      OpsRequest.scale(ensemble.cluster(), addon.id(), change).run();
      size += change;
      ensemble.assertWhole(size);
    }
  }

  @Test
  void restarts() {
    Ensembles ensemble = running(3);
    Map<String, String> before = ensemble.cluster().starts();
    OpsRequest.restart(ensemble.cluster(), addon.id()).run();
    awaitRoll(ensemble, before);
  }

  @Test
  void upgrades() {
    Ensembles ensemble = running(3);
    Map<String, String> before = ensemble.cluster().starts();
    OpsRequest.of(
            ensemble.cluster(),
            "Upgrade",
            "upgrade: {components: [{componentName: %s, serviceVersion: %s}]}",
            addon.id(),
            addon.laterVersion())
        .run();
    awaitRoll(ensemble, before);
    assertUpgraded(ensemble);
  }

  private void assertUpgraded(Ensembles ensemble) {
    assertThat(ensemble.cluster().pods().values())
        .extracting(pod -> pod.getSpec().getContainers().get(0).getImage())
        .allMatch(image -> image.endsWith(addon.laterVersion()));
  }

  @Test
  void reconfigures() {
    Ensembles ensemble = running(3);
    Map<String, String> before = ensemble.cluster().starts();
    Consumer<String> assertApplied = reconfigure(ensemble.cluster());
    awaitRoll(ensemble, before);
    before.keySet().forEach(assertApplied);
  }

  @Test
  void rebuildsADeadMemberInPlace() {
    rebuild(true);
  }

  @Test
  void rebuildsADeadMemberAsANewPod() {
    JsonNode actions =
        plane
            .api()
            .get("componentdefinition", plane.definition(addon.id()))
            .at("/spec/lifecycleActions");
    assumeFalse(
        actions.at("/memberLeave/preCondition").asString("").equals("RuntimeReady"),
        "the chart's memberLeave waits for the dead pod to be Ready");
    rebuild(false);
  }

  private void rebuild(boolean inPlace) {
    Ensembles ensemble = running(3);
    Deployed cluster = ensemble.cluster();
    String dead = ensemble.pod(1);
    Path volume = cluster.runner().volume("data-" + dead);
    ensemble.breakVolume(dead);
    OpsRequest.of(
            cluster,
            "RebuildInstance",
            "rebuildFrom: [{componentName: %s, inPlace: %s, instances: [{name: %s}]}]",
            addon.id(),
            inPlace,
            dead)
        .forced()
        .run();
    ensemble.assertWhole(3);
    if (inPlace) {
      assertThat(cluster.runner().volume("data-" + dead)).isNotEqualTo(volume);
    } else {
      assertThat(cluster.pods()).doesNotContainKey(dead);
    }
  }

  @Test
  void stopsStartsAndIsDeleted() {
    Ensembles ensemble = running(3);
    Deployed cluster = ensemble.cluster();
    OpsRequest.of(cluster, "Stop", "stop: []").run();
    cluster.awaitPhase("Stopped");
    Patience.until("the pods' end", () -> cluster.pods().isEmpty());
    OpsRequest.of(cluster, "Start", "start: []").run();
    ensemble.assertWhole(3);

    cluster.kubectl("delete", "cluster", Deployed.NAME, "--wait=false").orFail();
    Patience.untilAsserted(
        "the deletion",
        () ->
            assertThat(
                    cluster.kubectl("get", "clusters,pods,pvc,leases", "-o", "name").orFail().out())
                .isEmpty());
  }

  @Test
  void holdsBackARequestThatTurnsUnsafeInTheQueue() {
    Ensembles ensemble = running(3);
    Deployed cluster = ensemble.cluster();
    // The restart waits behind a scale-out whose pod is refused. If that pod existed, a memberJoin
    // could be under way at the cancel, and KubeBlocks would leave its member in the list.
    cluster.fillPodQuota();
    OpsRequest first = OpsRequest.scale(cluster, addon.id(), 1).send();
    Patience.until(
        "the scale-out",
        () -> cluster.cluster().at("/spec/componentSpecs/0/replicas").asInt() == 4);
    OpsRequest restart = OpsRequest.restart(cluster, addon.id()).forced().send();
    Patience.until("the queue", () -> restart.phase().equals("Pending"));
    cluster.runner().freeze(ensemble.pod(1), addon.id());
    Map<String, String> before = cluster.starts();
    first.cancel();

    Patience.untilAsserted(
        "the Event",
        () ->
            assertThat(cluster.events("HeldBack"))
                .anyMatch(text -> text.contains(ensemble.pod(1))));
    assertThat(restart.phase()).isEqualTo("Pending");
    assertThat(cluster.restartedSince(before)).isEmpty();

    cluster.kubectl("delete", "resourcequotas", "--all").orFail();
    cluster.runner().thaw(ensemble.pod(1));
    restart.awaitSuccess();
    awaitRoll(ensemble, before);
  }

  @Test
  void makesADrainWaitForARoll() {
    Ensembles ensemble = running(3);
    Deployed cluster = ensemble.cluster();
    Map<String, String> before = cluster.starts();
    before.keySet().forEach(cluster.runner()::hold);
    OpsRequest restart = OpsRequest.restart(cluster, addon.id()).send();
    Patience.until("the roll's first step", () -> !cluster.restartedSince(before).isEmpty());
    List<String> down = cluster.restartedSince(before);
    String next =
        before.keySet().stream().filter(pod -> !down.contains(pod)).findFirst().orElseThrow();
    // All scenarios share the node, so the drain takes only the labelled pod.
    String label = "drained=" + cluster.namespace();
    cluster.kubectl("label", "pod", next, label).orFail();
    Program drain =
        Program.of(
                Tools.find("kubectl"),
                "drain",
                PodRunner.NODE,
                "--pod-selector",
                label,
                "--delete-emptydir-data")
            .with(
                "--kubeconfig", plane.api().kubeconfig(), "--cache-dir", Scratch.folder("kubectl"))
            .limit(Duration.ofMinutes(20));
    CompletableFuture<Result> drained =
        CompletableFuture.supplyAsync(drain::run, work -> new Thread(work).start());

    Patience.until(
        "a refusal", () -> drained.isDone() || !cluster.events("EvictionRefused").isEmpty());
    assertThat(drained).isNotDone();
    assertThat(cluster.restartedSince(before)).isEqualTo(down).hasSize(1);
    before.keySet().forEach(cluster::revive);
    assertThat(drained.join().orFail().err()).contains("kbguard");
    restart.awaitSuccess();
    awaitRoll(ensemble, before);
  }

  @Test
  void letsAnOverriddenRequestThrough() {
    Ensembles ensemble = running(3);
    Deployed cluster = ensemble.cluster();
    cluster.takeDown(ensemble.pod(0));
    assertThat(OpsRequest.scale(cluster, addon.id(), -1).forced().denial())
        .contains(ensemble.pod(0) + " is down");

    OpsRequest scaleIn =
        OpsRequest.scale(cluster, addon.id(), -1)
            .forced()
            .overridden("the outage is agreed")
            .send();
    Patience.until(
        "the manager's update",
        () -> cluster.cluster().at("/spec/componentSpecs/0/replicas").asInt() == 2);
    cluster.revive(ensemble.pod(0));
    scaleIn.awaitSuccess();
    ensemble.assertWhole(2);
    assertThat(cluster.events("GuardOverridden"))
        .anyMatch(text -> text.contains("the outage is agreed"));
  }

  @Test
  void rollsOutInPlace() {
    assumeRollouts();
    Ensembles ensemble = running(3);
    sendRollout(ensemble, "strategy: {inplace: {}}").orFail();
    awaitRollout(ensemble);
  }

  @Test
  void rollsOutByReplacing() {
    replaceEveryPod("strategy: {replace: {}}");
  }

  @Test
  void rollsOutByCreating() {
    // With a delay before the old pods go, KubeBlocks never reports the end.
    replaceEveryPod(
        "replicas: 3, strategy: {create: {promotion: {auto: true, delaySeconds: 1,"
            + " scaleDownDelaySeconds: 0}}}");
  }

  private void assumeRollouts() {
    assumeTrue(
        plane.release().has("apps.kubeblocks.io_rollouts", "strategy"), "it has no Rollouts");
  }

  private void replaceEveryPod(String fields) {
    assumeRollouts();
    Ensembles ensemble = running(3);
    Result verdict = sendRollout(ensemble, fields);
    if (plane.release().addsObservers(addon)) {
      assertThat(verdict.failure()).contains("would leave no voter");
    } else {
      verdict.orFail();
      awaitRollout(ensemble);
    }
  }

  private Result sendRollout(Ensembles ensemble, String fields) {
    return ensemble
        .cluster()
        .verdictOn(
            Json.yaml(
                """
                apiVersion: apps.kubeblocks.io/v1alpha1
                kind: Rollout
                metadata: {name: next}
                spec: {clusterName: %s, components: [{name: %s, compDef: %s, serviceVersion: %s, %s}]}
                """,
                Deployed.NAME,
                addon.id(),
                plane.definition(addon.id()),
                addon.laterVersion(),
                fields));
  }

  private void awaitRollout(Ensembles ensemble) {
    Patience.untilAsserted(
        "the Rollout",
        () -> {
          JsonNode status =
              ensemble
                  .cluster()
                  .get("/apis/apps.kubeblocks.io/v1alpha1", "rollouts/next")
                  .path("status");
          assertThat(status.path("state").asString("")).as(status.toString()).isEqualTo("Succeed");
        });
    ensemble.assertWhole(3);
    assertUpgraded(ensemble);
  }

  @Test
  void runsAsASharding() {
    Ensembles shards =
        scenario.create(
            plane, addon, 3, "shardings: [{name: shard, shards: 2, template: %s}]"::formatted);
    Deployed cluster = shards.cluster();
    shards.assertWhole(6);
    String sick = cluster.pods().lastKey();
    cluster.takeDown(sick);
    assertThat(OpsRequest.restart(cluster, "shard").forced().denial()).contains(sick + " is down");
    cluster.revive(sick);
    shards.assertWhole(6);

    Map<String, String> before = cluster.starts();
    OpsRequest.restart(cluster, "shard").run();
    awaitRoll(shards, before);
  }

  @Test
  void takesInstanceTemplatesAndOfflineInstances() {
    // ZooKeeper's addon takes the ordinal for the server's id, so the two must not overlap.
    String templates = "[{name: big, replicas: 1, ordinals: {discrete: [7]}}]";
    Ensembles ensemble =
        scenario.create(
            plane,
            addon,
            3,
            spec ->
                "componentSpecs: [%s]"
                    .formatted(spec.set("instances", Json.yaml("a: " + templates).get("a"))));
    Deployed cluster = ensemble.cluster();
    ensemble.assertWhole(3);
    assertThat(cluster.pods()).containsKey(ensemble.pod("big-7"));

    OpsRequest.scale(cluster, addon.id(), 1).run();
    ensemble.assertWhole(4);
    String scaling = "horizontalScaling: [{componentName: %s, %s: {%s: [%s]}}]";
    OpsRequest.of(
            cluster,
            "HorizontalScaling",
            scaling,
            addon.id(),
            "scaleIn",
            "onlineInstancesToOffline",
            ensemble.pod(0))
        .run();
    ensemble.assertWhole(3);
    assertThat(cluster.pods()).doesNotContainKey(ensemble.pod(0));
    OpsRequest.of(
            cluster,
            "HorizontalScaling",
            scaling,
            addon.id(),
            "scaleOut",
            "offlineInstancesToOnline",
            ensemble.pod(0))
        .run();
    ensemble.assertWhole(4);
  }

  @Test
  void runsThroughTheInstanceApi() {
    assumeTrue(
        plane.release().has("apps.kubeblocks.io_clusters", "enableInstanceAPI"),
        "it has no Instances");
    Ensembles ensemble =
        scenario.create(
            plane,
            addon,
            3,
            spec -> "componentSpecs: [%s]".formatted(spec.put("enableInstanceAPI", true)));
    Deployed cluster = ensemble.cluster();
    ensemble.assertWhole(3);
    assertThat(cluster.get("/apis/workloads.kubeblocks.io/v1", "instances").get("items"))
        .hasSize(3);

    cluster.takeDown(ensemble.pod(1));
    assertThat(OpsRequest.restart(cluster, addon.id()).forced().denial())
        .contains(ensemble.pod(1) + " is down");
    cluster.revive(ensemble.pod(1));
    ensemble.assertWhole(3);

    Map<String, String> before = cluster.starts();
    OpsRequest.restart(cluster, addon.id()).run();
    awaitRoll(ensemble, before);
    OpsRequest.scale(cluster, addon.id(), 1).run();
    ensemble.assertWhole(4);
    OpsRequest.scale(cluster, addon.id(), -1).run();
    ensemble.assertWhole(3);
  }
}
