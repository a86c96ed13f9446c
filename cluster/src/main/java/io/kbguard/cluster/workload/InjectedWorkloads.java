package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Events;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** The workloads that have a join step and their pods, as the reconcilers share them. */
public record InjectedWorkloads(
    Api api,
    Informer<JsonNode> workloads,
    Informer<JsonNode> pods,
    MemberAccess.AccessReader access) {

  /** Starts to watch them, as {@link TrimmedWorkloads}. */
  public static InjectedWorkloads watch(Api api, MemberAccess.AccessReader access) {
    return new InjectedWorkloads(
        api, TrimmedWorkloads.ofWorkloads(api), TrimmedWorkloads.ofPods(api), access);
  }

  /** Returns the addresses of those pods that run. */
  public static List<String> addresses(List<JsonNode> pods) {
    return pods.stream().map(Pods::address).filter(address -> !address.isEmpty()).toList();
  }

  /** Whether the engine itself shows a leader at one of a workload's pods. */
  public boolean seesLeader(Workload workload, List<JsonNode> members)
      throws IOException, InterruptedException {
    Optional<WorkloadEngine> engine = workload.engine();
    return engine.isPresent()
        && !addresses(members).isEmpty()
        && engine.get().seesLeader(access.read(workload), members);
  }

  /**
   * Whether a scale-in is about to take a pod. KubeBlocks changes the Component first, then calls
   * memberLeave for each such pod, and shrinks the workload only when all of them have left.
   */
  public boolean isLeaving(Workload workload, String pod) {
    return api.get(ResourceTypes.COMPONENTS, workload.namespace(), workload.name())
        .map(component -> component.path("spec"))
        .filter(spec -> spec.has("replicas") && !workload.podNames(spec).contains(pod))
        .isPresent();
  }

  /**
   * Deletes a pod so that its join step runs again, and leaves an Event on its workload.
   *
   * @param reason what follows the pod's name and a comma in the Event's message
   * @return whether this call has deleted it
   */
  public boolean replace(Workload workload, JsonNode pod, String reason) {
    if (!api.delete(Api.PODS, pod)) {
      return false;
    }
    String message =
        "Deleted the pod %s/%s, %s".formatted(workload.namespace(), Api.nameOf(pod), reason);
    LoggerFactory.getLogger(InjectedWorkloads.class).info("{}", message);
    api.get(Api.WORKLOADS, workload.namespace(), workload.name())
        .ifPresent(whole -> new Events(api).warn(whole, "PodReplaced", Api.uidOf(pod), message));
    return true;
  }
}
