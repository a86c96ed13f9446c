package io.kbguard.it.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.clients.Peer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.Images;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What the server does for an etcd whose pods cannot mend themselves. */
class EtcdRepairIT {
  @RegisterExtension static final Guard GUARD = new Guard();
  @RegisterExtension final Stage stage = new Stage(Images::byName);

  private Ensemble ensemble;
  private Component component;

  @Test
  void aRemovedMemberThatStartedAloneServesAgain() {
    create(3, stage.install("etcd", true, spec -> {}));
    recordJoins(true, true, true);
    recordServed();
    ensemble.hold(2);
    component.replace(2);
    Patience.until("the new pod", () -> permitOf(2).equals("served=" + ensemble.pod(0)));
    Patience.until("the removal", () -> component.call("memberLeave", 2));
    List<String> before = uids(0, 1);
    List<String> peers = List.of(ensemble.pod(0), ensemble.pod(1));
    peers.forEach(stage.runner()::freeze);
    ensemble.unhold(2);
    Patience.until("the start", () -> ensemble.stepLog(2).contains("starts as it is"));

    peers.forEach(stage.runner()::thaw);

    ensemble.assertWhole("the peers returned");
    assertThat(uids(0, 1)).isEqualTo(before);
    assertThat(kubectl("get", "events")).contains("PodReplaced", "keeps exiting");
    Patience.until("the end of the note", () -> permitOf(2).isEmpty());
  }

  @Test
  void aMemberThatAScaleInHasRemovedIsNotBroughtBack() {
    create(3, stage.install("etcd", true, spec -> {}));
    List<String> before = uids(2);
    wantReplicas(2);
    Patience.until("the removal", () -> component.call("memberLeave", 2));

    Patience.until(
        "the exits that would get it replaced",
        () ->
            component
                    .pod(2)
                    .orElseThrow()
                    .getStatus()
                    .getContainerStatuses()
                    .get(0)
                    .getRestartCount()
                > 3);
    assertThat(uids(2)).isEqualTo(before);

    wantReplicas(3);
    Patience.until(
        "its replacement once the scale-in is undone",
        () -> kubectl("get", "events").contains("PodReplaced"));
  }

  private void wantReplicas(int replicas) {
    String manifest =
        """
        apiVersion: apps.kubeblocks.io/v1
        kind: Component
        metadata: {name: %s, namespace: %s}
        spec: {compDef: etcd, replicas: %d}
        """;
    stage
        .store()
        .api()
        .apply(manifest.formatted(component.workload().name(), stage.store().namespace(), replicas))
        .orFail();
  }

  @Test
  void aStrayIsReplacedAndWithoutAMajorityAPersonChooses() {
    create(3, stage.install("etcd", true, spec -> {}));
    ensemble.ledger().close();
    List<String> before = uids(1, 2);

    stray(0);
    Patience.until("the stray's end", () -> ensemble.stepLog(0).contains("another cluster"));
    awaitRealKeys(0);
    assertThat(uids(1, 2)).isEqualTo(before);

    component.scaleIn(1);
    component.wipe(1);
    component.pauseJoins(true);
    component.scaleOut(2);
    before = uids(0);
    Patience.until("the learner", () -> ensemble.isReady(1) && ensemble.hasMemberFiles(1));
    stray(1);
    List<String> split = uids(0, 1);
    Patience.throughout("no pod goes", () -> assertThat(uids(0, 1)).isEqualTo(split));

    assertThat(kbguard("choose", "--pod=other").err()).contains("has no pod other");
    kbguard("choose", "--pod", ensemble.pod(0)).orFail();

    Patience.until("the stray's end", () -> ensemble.stepLog(1).contains("another cluster"));
    component.pauseJoins(false);
    awaitRealKeys(1);
    assertThat(uids(0)).isEqualTo(before);
    JoinScenarios.awaitNoPermit(ensemble);
  }

  /** The definition is the output of {@code kbguard inject} of version 0.1.0 on etcd.yaml. */
  @Test
  void anEarlierDefinitionRestartsItsOnlyMemberWhileAScaleOutIsStuck() {
    JsonNode stored =
        Json.yaml("%s", Json.resource(Stage.class, "etcd-injected-0.1.0.yaml")).get("spec");
    JsonNode definition =
        stage.install(
            "etcd",
            true,
            spec ->
                List.of("runtime", "lifecycleActions")
                    .forEach(key -> spec.set(key, stored.get(key))));
    assertThat(definition.at("/spec/lifecycleActions")).isEqualTo(stored.get("lifecycleActions"));
    create(1, definition);
    ensemble.hold(1, 2);
    component.scaleOut(3);

    component.replace(0);
    Patience.until("the doubt", () -> ensemble.stepLog(0).contains("kbguard choose"));
    recordJoins(true, false, false);
    awaitRealKeys(0);

    ensemble.unhold(1, 2);
    ensemble.assertWhole("the new pods came");
  }

  @Test
  void aPermitOfALaterVersionIsLeftAlone() {
    String permit =
        "{\"version\":2,\"since\":\"2026-01-01T00:00:00Z\",\"founders\":[\"demo-etcd-0\"]}";
    ensemble = new Ensemble(stage, stage.install("etcd", true, spec -> {}), false);
    component = ensemble.component();
    component.pausePods(true);
    component.create(1);
    annotate("kbguard.io/permit", permit);
    component.pausePods(false);

    Patience.until("the step's verdict", () -> ensemble.stepLog(0).contains("no permit"));
    Result refusal = kbguard("permit");

    assertThat(refusal.exit()).isEqualTo(2);
    assertThat(refusal.err()).contains("version 2");
    assertThat(kubectl("get", "instancesets", "-o=jsonpath={..annotations.kbguard\\.io/permit}"))
        .isEqualTo(permit);
  }

  @Test
  void foundersThatInstancesOwnGetTheirPermitUntilTheyHaveALeader() {
    ensemble = new Ensemble(stage, stage.install("etcd", true, spec -> {}), false);
    component = ensemble.component();
    component.pausePods(true);
    component.create(1);
    annotate(Instances.THROUGH_INSTANCES, "true");
    component.pausePods(false);

    ensemble.assertWhole("first start");

    assertThat(kubectl("get", "pods", "-o=jsonpath={..ownerReferences[0].kind}"))
        .isEqualTo("Instance");
    JoinScenarios.awaitNoPermit(ensemble);
  }

  private void create(int founders, JsonNode definition) {
    ensemble = new Ensemble(stage, definition, false);
    component = ensemble.component();
    component.create(founders);
    ensemble.assertWhole("first start");
    JoinScenarios.awaitNoPermit(ensemble);
  }

  /** Restarts a pod's etcd as a cluster of one, with no run of the step. */
  private void stray(int ordinal) {
    Path volume = stage.runner().volume(component.workload().claims(ordinal).get(0));
    String script = "mv default.etcd lost; rm etcd.conf; echo PEER_FQDNS=$0 >kbguard/peers.env";
    stage.runner().freeze(ensemble.pod(ordinal));
    Program.of("sh", "-ec", script, component.workload().fqdn(ordinal)).in(volume).run().orFail();
    stage.runner().kill(ensemble.pod(ordinal), "etcd");
    stage.runner().thaw(ensemble.pod(ordinal));
    Patience.until(
        "the stray",
        () -> ensemble.stepLog(ordinal).contains("another cluster") || keys(ordinal).isEmpty());
  }

  private void awaitRealKeys(int ordinal) {
    Set<String> written = ensemble.ledger().acknowledged();
    Patience.until("the keys at pod " + ordinal, () -> keys(ordinal).containsAll(written));
  }

  private Set<String> keys(int ordinal) throws IOException {
    try (Peer peer = ensemble.peer(ordinal)) {
      return peer.keys();
    }
  }

  /** Writes KubeBlocks' record of the pods for which memberJoin has succeeded. */
  private void recordJoins(boolean... joined) {
    List<String> entries =
        IntStream.range(0, joined.length)
            .mapToObj(
                n -> "{\"name\":\"%s\",\"memberJoined\":%s}".formatted(ensemble.pod(n), joined[n]))
            .toList();
    annotate("apps.kubeblocks.io/replicas-status", "{\"status\":" + entries + "}");
  }

  /** Writes the guards' ledger, in which all pods have served and the second is cleared to go. */
  private void recordServed() {
    String lease =
        """
        apiVersion: coordination.k8s.io/v1
        kind: Lease
        metadata:
          name: kbguard-%1$s
          namespace: %2$s
          annotations:
            kbguard.io/ledger: '{"served": ["%1$s-0", "%1$s-1", "%1$s-2"], "cleared": {"%1$s-1": {"pod": "u/0"}}}'
        """;
    String workload = component.instanceSet().at("/metadata/name").asString();
    stage.store().api().apply(lease.formatted(workload, stage.store().namespace())).orFail();
  }

  private String permitOf(int ordinal) {
    return component
        .pod(ordinal)
        .map(pod -> pod.getMetadata().getAnnotations().get("kbguard.io/founders"))
        .orElse("");
  }

  private void annotate(String key, String value) {
    kubectl("annotate", "--overwrite", "instancesets", "--all", key + "=" + value);
  }

  private String kubectl(String... arguments) {
    List<String> words = new ArrayList<>(List.of(arguments));
    words.add("--namespace=" + stage.store().namespace());
    return stage.store().api().kubectl(words.toArray()).orFail().out();
  }

  private Result kbguard(String command, Object... options) {
    return Program.of(Tools.KBGUARD, command, component.workload().cluster(), "--yes")
        .with("-n", stage.store().namespace(), "--kubeconfig", stage.store().api().kubeconfig())
        .with(options)
        .run();
  }

  private List<String> uids(int... ordinals) {
    return IntStream.of(ordinals)
        .mapToObj(ordinal -> component.pod(ordinal).orElseThrow().getMetadata().getUid())
        .toList();
  }
}
