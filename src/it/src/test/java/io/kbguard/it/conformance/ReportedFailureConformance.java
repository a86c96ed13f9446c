package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.readiness.Readiness;
import io.kbguard.it.clients.Peer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.node.ObjectNode;

/** The failures that kbguard was made for, each without it and then with it. */
class ReportedFailureConformance {
  private static final String PEERS = "zookeeper-dynamic-config";

  @RegisterExtension final Scenario scenario = new Scenario();

  /**
   * In kubeblocks-addons#2726 the peer file kept its three members. Upstream has mended the causes
   * of that, so the Cluster brings a file that stays as it is.
   */
  private Ensembles zooKeeperWithAStalePeerFile(ControlPlane plane) {
    Ensembles ensemble = scenario.prepare(plane, Addon.ZOOKEEPER);
    Deployed cluster = ensemble.cluster();
    String line = "server.%d=%s.%s.%s.svc.cluster.local:2888:3888:participant\n";
    String peers =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    line.formatted(
                        i, ensemble.pod(i), ensemble.pod("headless"), cluster.namespace()))
            .collect(Collectors.joining());
    ConfigTemplates.copy(cluster, plane.definition("zookeeper"), PEERS, template -> peers);
    ObjectNode component = Addon.ZOOKEEPER.component(plane.definition("zookeeper"), 3);
    component
        .withArray("/configs")
        .add(Json.yaml("{name: %1$s, externalManaged: false, configMap: {name: %1$s}}", PEERS));
    cluster.createCluster("componentSpecs: [%s]".formatted(component));
    ensemble.assertWhole(3);
    return ensemble;
  }

  @Test
  void zooKeeperIsNotInItsPeerListWithoutKbguard() {
    Ensembles ensemble = zooKeeperWithAStalePeerFile(ControlPlane.unguarded());
    Deployed cluster = ensemble.cluster();
    OpsRequest scaleOut = OpsRequest.scale(cluster, "zookeeper", 1).send();
    ensemble.awaitCrashLoop(ensemble.pod(3), 5);
    assertThat(cluster.runner().log(ensemble.pod(3), "zookeeper"))
        .contains("My id 3 not in the peer list");
    assertThat(scaleOut.phase()).isNotEqualTo("Succeed");
  }

  @Test
  void zooKeeperScalesOutWithKbguard() {
    Ensembles ensemble = zooKeeperWithAStalePeerFile(ControlPlane.guarded());
    OpsRequest.scale(ensemble.cluster(), "zookeeper", 1).run();
    ensemble.assertWhole(4);
  }

  /**
   * In kubeblocks#9698 the fourth pod started as a founder, without the state that the addon's
   * dataLoad leaves on its volume. The report does not say why, so the pod loses its volume here.
   */
  private Ensembles etcdWhoseFourthPodStartsAsAFounder(ControlPlane plane) {
    Ensembles ensemble = scenario.running(plane, Addon.ETCD, 3);
    OpsRequest.scale(ensemble.cluster(), "etcd", 1).run();
    // The Cluster may stay Updating: the addon's own memberJoin fails if KubeBlocks repeats it.
    try (Peer fourth = ensemble.peer(ensemble.pod(3))) {
      Patience.untilAsserted("the fourth member", () -> assertThat(fourth.keys()).isNotEmpty());
    }
    ensemble.loseVolume(ensemble.pod(3));
    return ensemble;
  }

  @Test
  void etcdFoundsASecondClusterWithoutKbguard() {
    Ensembles ensemble = etcdWhoseFourthPodStartsAsAFounder(ControlPlane.unguarded());
    Deployed cluster = ensemble.cluster();
    Patience.untilAsserted(
        "the failure",
        () ->
            assertThat(cluster.runner().log(ensemble.pod(3), "etcd"))
                .contains("cluster ID mismatch"));
    Patience.until("2/2 Running", () -> Readiness.isPodReady(cluster.pods().get(ensemble.pod(3))));
    try (Peer stray = ensemble.peer(ensemble.pod(3))) {
      assertThatThrownBy(() -> stray.write("lost")).isInstanceOf(IOException.class);
    }
  }

  @Test
  void etcdJoinsItsOwnClusterWithKbguard() {
    etcdWhoseFourthPodStartsAsAFounder(ControlPlane.guarded()).assertWhole(4);
  }
}
