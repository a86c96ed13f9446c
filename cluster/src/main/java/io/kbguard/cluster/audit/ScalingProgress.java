package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The pods that a Component is gaining or losing.
 *
 * @param joining those that the InstanceSet has been given, and that have not joined
 * @param unwritten those that the Component asks for, and the InstanceSet does not
 * @param leaving those that the InstanceSet still asks for, and the Component does not
 * @param asked no earlier than when the Component's size last changed
 */
record ScalingProgress(
    List<Joiner> joining, List<String> unwritten, List<String> leaving, Instant asked) {
  /** A new pod, and whether KubeBlocks is still copying data to it. */
  record Joiner(String name, Instant since, boolean loading) {}

  /**
   * Compares a Component with its InstanceSet.
   *
   * @param requested when the scaling request that now runs was made, if one does
   */
  static ScalingProgress of(Ensemble ensemble, Optional<Instant> requested) {
    JsonNode component = ensemble.owner();
    List<String> wanted = ensemble.wanted();
    // With flat ordinals the names depend on history, so they only count if the sizes differ.
    List<String> next =
        size(component).equals(size(ensemble.workload()))
            ? wanted
            : new Workload(ensemble.workload()).podNames(component.path("spec"));
    List<Joiner> joining = new ArrayList<>();
    for (JsonNode record : KubeBlocksMetadata.replicaRecords(ensemble.workload())) {
      String name = record.path("name").asString("");
      Instant since = GracePeriod.time(record.path("creationTimestamp"));
      // Without a memberJoin action, a new pod has joined once it is Ready.
      boolean isNew =
          requested.filter(time -> !since.isBefore(time)).isPresent()
              && ensemble.unready().contains(name);
      if ((isOpen(record) || isNew) && wanted.contains(name) && next.contains(name)) {
        joining.add(new Joiner(name, since, !record.path("dataLoaded").asBoolean(true)));
      }
    }
    return new ScalingProgress(
        joining, without(next, wanted), without(wanted, next), lastWrite(component));
  }

  /** Returns text that is the same for a Component and its InstanceSet, unless it is scaling. */
  static String size(JsonNode object) {
    JsonNode spec = object.path("spec");
    return spec.path("replicas").asInt(1)
        + " "
        + new TreeSet<>(JsonFields.strings(spec.path("offlineInstances")));
  }

  static boolean hasJoiners(JsonNode workload) {
    return KubeBlocksMetadata.replicaRecords(workload)
        .valueStream()
        .anyMatch(ScalingProgress::isOpen);
  }

  private static boolean isOpen(JsonNode record) {
    return !record.path("memberJoined").asBoolean(true)
        || !record.path("dataLoaded").asBoolean(true);
  }

  /** KubeBlocks records no time for a scale-in, but the API server does for each writer. */
  private static Instant lastWrite(JsonNode component) {
    Stream<Instant> writes =
        component
            .at("/metadata/managedFields")
            .valueStream()
            .filter(writer -> writer.path("fieldsV1").has("f:spec"))
            .map(writer -> GracePeriod.time(writer.path("time")));
    return GracePeriod.latest(Stream.concat(Stream.of(Api.createdAt(component)), writes));
  }

  private static List<String> without(List<String> some, List<String> others) {
    return some.stream().filter(name -> !others.contains(name)).toList();
  }

  List<String> joiners() {
    return joining.stream().map(Joiner::name).toList();
  }
}
