package io.kbguard.cluster.inject;

import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * How a join step goes into the pods of an operator other than KubeBlocks. An engine's package
 * provides one as a service, with the id of its {@link JoinEngine}.
 */
public interface InjectedOperator extends EngineService {
  EngineRegistry<InjectedOperator> ALL = new EngineRegistry<>(InjectedOperator.class);

  /** Returns the step for a pod, or a pod template, unless that is not one of this operator's. */
  Optional<StepContainer> stepFor(JsonNode pod, String image) throws InjectionException;

  /**
   * Returns variables that tell a pod's step what only the API server knows as the pod is created.
   * They are not options, since the pod may name the image of an earlier kbguard.
   */
  default Map<String, String> variablesFor(JsonNode pod, String namespace, Api api) {
    return Map.of();
  }

  /** Says what a pod lacks for which there is no {@link #stepFor step}. */
  String mismatch();
}
