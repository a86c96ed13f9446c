package io.kbguard.engines.zookeeper;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.StatefulSetOperator;
import io.kbguard.engines.zookeeper.probe.ZooKeeperProbe;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Map;
import java.util.Optional;

/** The Pravega operator, which runs a ZooKeeper ensemble for each ZookeeperCluster. */
public final class PravegaOperator implements StatefulSetOperator {
  @Override
  public String id() {
    return ZooKeeperEngine.ID;
  }

  @Override
  public ResourceDefinitionContext type() {
    return Api.type("zookeeper.pravega.io", "v1beta1", "ZookeeperCluster", true);
  }

  @Override
  public String container() {
    return "zookeeper";
  }

  @Override
  public Map<String, String> memberLabels() {
    return Map.of("kind", "ZookeeperMember");
  }

  @Override
  public String ownerLabel() {
    return "app";
  }

  @Override
  public int defaultReplicas() {
    return 3;
  }

  /** The operator reads its size znode before it resizes, and writes it only once all are Ready. */
  @Override
  public Verdict beforeResize(Ensemble ensemble, Plan plan, ProbeRequest members)
      throws InterruptedException {
    String path = "/zookeeper-operator/" + ensemble.name();
    Optional<Boolean> exists = ZooKeeperProbe.exists(members, path);
    if (exists.orElse(ensemble.owner().at("/status/metaRootCreated").asBoolean(false))) {
      return Verdict.SAFE;
    }
    String cause =
        exists.isPresent()
            ? "its size znode %s does not exist".formatted(path)
            : "no member could be asked for its size znode %s, and status.metaRootCreated is not set"
                .formatted(path);
    return Verdict.deny(
        DenialReason.SIZE_ZNODE,
        plan.action() + " would leave the operator stuck for good: " + cause,
        "Keep %d replicas until all are Ready and the operator has written it"
            .formatted(ensemble.wanted().size()));
  }
}
