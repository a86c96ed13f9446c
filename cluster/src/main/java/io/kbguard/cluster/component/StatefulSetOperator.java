package io.kbguard.cluster.component;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * An operator other than KubeBlocks, which runs each of its objects as a StatefulSet of the same
 * name. An engine's package provides one as a service, and the chart's webhooks name its kind.
 */
public interface StatefulSetOperator extends EngineService {
  EngineRegistry<StatefulSetOperator> ALL = new EngineRegistry<>(StatefulSetOperator.class);

  /** Returns the operator that a pod belongs to, if any. */
  static Optional<StatefulSetOperator> ofPod(JsonNode pod) {
    return ALL.all().stream()
        .filter(
            operator ->
                operator.memberLabels().entrySet().stream()
                    .allMatch(
                        label ->
                            KubeBlocksMetadata.label(pod, label.getKey()).equals(label.getValue())))
        .findFirst();
  }

  /** Returns the operator whose objects, or their scale, a request is about. */
  static Optional<StatefulSetOperator> ofRequest(AdmissionRequest request) {
    return ALL.all().stream()
        .filter(operator -> request.resource().matches(operator.type().getPlural() + "(/scale)?"))
        .findFirst();
  }

  /** Returns the kind of its objects. */
  ResourceDefinitionContext type();

  /** Returns the name of the container that runs the engine. */
  String container();

  /** Returns the labels that all of its members' pods have. */
  Map<String, String> memberLabels();

  /** Returns the key of the label in which a pod names its object. */
  String ownerLabel();

  /** Returns the size of an object that states none. */
  int defaultReplicas();

  /** Refuses a change of size that the operator itself could not carry out. */
  Verdict beforeResize(Ensemble ensemble, Plan plan, ProbeRequest members)
      throws InterruptedException;
}
