package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Upstream's etcd chart. */
class EtcdConformance extends EnsembleScenarios {
  EtcdConformance() {
    super(Addon.ETCD);
  }

  /** The chart has parameters from 1.2 on. Before that, a user brings a template of their own. */
  @Override
  Consumer<String> reconfigure(Deployed cluster) {
    JsonNode config = ConfigTemplates.entry(plane, plane.definition(addon.id()), "config");
    if (config.path("externalManaged").asBoolean(false)) {
      String fields =
          "reconfigures: [{componentName: etcd, parameters: [{key: max-wals, value: '7'}]}]";
      OpsRequest.of(cluster, "Reconfiguring", fields).run();
    } else {
      replaceTemplate(cluster, "config", text -> text.replace("max-wals: 5", "max-wals: 7"));
    }
    return pod ->
        assertThat(cluster.runner().exec(pod, addon.id(), "cat", "/var/run/etcd/etcd.conf").out())
            .contains("max-wals: 7");
  }

  @Test
  void switchesOver() throws IOException {
    Ensembles ensemble = running(3);
    Deployed cluster = ensemble.cluster();
    String candidate = ensemble.follower();
    String fields = "switchover: [{componentName: etcd, instanceName: %s, candidateName: %s}]";
    String leader = ensemble.leader();

    cluster.runner().freeze(candidate, addon.id());
    assertThat(OpsRequest.of(cluster, "Switchover", fields, leader, candidate).denial())
        .contains("[candidate]");
    cluster.runner().thaw(candidate);
    ensemble.assertWhole(3);

    OpsRequest.of(cluster, "Switchover", fields, leader, candidate).run();
    assertThat(ensemble.leader()).isEqualTo(candidate);
    ensemble.assertWhole(3);
  }
}
