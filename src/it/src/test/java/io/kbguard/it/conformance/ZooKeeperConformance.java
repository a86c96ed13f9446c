package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;

/** Upstream's ZooKeeper chart. It has no switchover action. */
class ZooKeeperConformance extends EnsembleScenarios {
  ZooKeeperConformance() {
    super(Addon.ZOOKEEPER);
  }

  /** The chart has no parameters for zoo.cfg, so a user brings a template of their own. */
  @Override
  Consumer<String> reconfigure(Deployed cluster) {
    replaceTemplate(
        cluster,
        "zookeeper-config",
        text -> text.replace("maxClientCnxns=500", "maxClientCnxns=321"));
    return pod ->
        assertThat(
                cluster
                    .runner()
                    .exec(pod, addon.id(), "sh", "-c", "echo conf | nc 127.0.0.1 2181")
                    .out())
            .contains("maxClientCnxns=321");
  }
}
