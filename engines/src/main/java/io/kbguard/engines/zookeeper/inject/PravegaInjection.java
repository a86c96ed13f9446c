package io.kbguard.engines.zookeeper.inject;

import io.kbguard.cluster.inject.InjectedOperator;
import io.kbguard.cluster.inject.InjectionException;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Adds the join step to a pod of the Pravega operator, which always has the same two mounts. */
public final class PravegaInjection implements InjectedOperator {
  @Override
  public String id() {
    return "pravega";
  }

  @Override
  public Optional<StepContainer> stepFor(JsonNode pod, String image) throws InjectionException {
    for (JsonNode container : pod.at("/spec/containers")) {
      List<JsonNode> mounts =
          container
              .path("volumeMounts")
              .valueStream()
              .filter(mount -> mount.path("mountPath").asString("").matches("/(data|conf)/?"))
              .toList();
      if (mounts.size() == 2) {
        String user = KubeBlocksMetadata.annotation(pod, "kbguard.io/run-as-user");
        StepContainer step =
            StepContainer.beside(container, pod.path("spec"), image, user)
                .with("--engine", id())
                .with("--config-file", "/conf/zoo.cfg")
                .with("--home", "/data");
        mounts.forEach(step::mount);
        return Optional.of(step);
      }
    }
    return Optional.empty();
  }

  @Override
  public String mismatch() {
    return "no container mounts /data and /conf, as a ZooKeeper pod of the Pravega operator does";
  }
}
