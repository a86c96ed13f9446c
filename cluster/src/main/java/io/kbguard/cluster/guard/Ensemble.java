package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.safety.Plan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A Component, or a Pravega ZookeeperCluster, as the API server has it now.
 *
 * @param workload its InstanceSet or StatefulSet
 * @param wanted the names of the pods that the workload asks for
 * @param pods those that exist, by name
 */
record Ensemble(
    JsonNode owner,
    JsonNode workload,
    List<String> wanted,
    Map<String, JsonNode> pods,
    Profile profile) {
  String name() {
    return Api.nameOf(owner);
  }

  String namespace() {
    return Api.namespaceOf(owner);
  }

  /** Whether a request's entry means this: it may name a component, or a whole sharding. */
  boolean isCalled(String name) {
    return !name.isEmpty()
        && (name.equals(Kinds.label(owner, Kinds.COMPONENT_LABEL))
            || name.equals(Kinds.label(owner, Kinds.SHARDING_LABEL))
            || name().equals(cluster() + "-" + name));
  }

  String cluster() {
    return Kinds.label(owner, Kinds.CLUSTER_LABEL);
  }

  boolean isDeleting() {
    return Api.isDeleting(owner) || Api.isDeleting(workload);
  }

  /** KubeBlocks 1.0 stops a workload by setting its replicas to 0. */
  boolean isStopped() {
    return workload.at("/spec/replicas").asInt(1) == 0
        || Stream.of(owner, workload).anyMatch(each -> each.at("/spec/stop").asBoolean(false));
  }

  /** Whether it is stopped or being torn down, so that no pod needs protecting. */
  boolean isEnding() {
    return isStopped() || isDeleting();
  }

  /** Whether the loss of this pod matters: it is wanted, by an ensemble that is meant to run. */
  boolean protects(String pod) {
    return !isEnding() && isReplicated() && wanted.contains(pod);
  }

  /** Whether its members hold data or roles. Otherwise it is stateless, and is left alone. */
  boolean isReplicated() {
    return profile.isReplicated()
        || Kinds.hasState(owner)
        || Kinds.hasState(workload)
        || pods.values().stream().anyMatch(Pods::hasState);
  }

  /** Returns the pods that a workload asks for, or that it will ask for again once started. */
  static List<String> wantedBy(JsonNode workload) {
    List<String> names = new Workload(workload).podNames();
    return names.isEmpty()
        ? Kinds.replicaRecords(workload)
            .valueStream()
            .map(each -> each.path("name").asString(""))
            .toList()
        : names;
  }

  /** Returns the pods that are being deleted, or that the workload is about to delete. */
  Set<String> terminating() {
    return pods.keySet().stream()
        .filter(name -> Api.isDeleting(pod(name)) || !wanted.contains(name))
        .collect(Collectors.toSet());
  }

  JsonNode pod(String name) {
    return pods.getOrDefault(name, JsonNodeFactory.instance.missingNode());
  }

  /** Returns the wanted pods, then those that only still exist. */
  List<String> names() {
    return Stream.concat(wanted.stream(), pods.keySet().stream().sorted()).distinct().toList();
  }

  Set<String> where(Predicate<JsonNode> test) {
    return names().stream().filter(name -> test.test(pod(name))).collect(Collectors.toSet());
  }

  /** Returns the wanted pods that are missing, Pending or not Ready. */
  Set<String> unready() {
    return wanted.stream().filter(name -> !Pods.isReady(pod(name))).collect(Collectors.toSet());
  }

  /** Returns the pods for which KubeBlocks has recorded no join, and would call no memberLeave. */
  Set<String> unjoined() {
    JsonNode records = Kinds.replicaRecords(workload);
    return names().stream()
        .filter(
            name ->
                Patches.named(records, name)
                    .map(
                        record ->
                            !record.path("memberJoined").asBoolean(true)
                                || (!record.path("provisioned").asBoolean(true)
                                    && !Pods.hasRun(pod(name))))
                    .orElse(records.isArray() && !Pods.hasRun(pod(name))))
        .collect(Collectors.toSet());
  }

  /** Returns how many pods a roll takes down at once, under a component's spec. */
  int rollsAtOnce(JsonNode spec) {
    String limit = spec.at("/instanceUpdateStrategy/rollingUpdate/maxUnavailable").asString("1");
    int number = limit.matches("[0-9]{1,6}%?") ? Integer.parseInt(limit.replace("%", "")) : 1;
    int most = Math.max(1, limit.endsWith("%") ? number * wanted.size() / 100 : number);
    if (profile.spec().get("roles").items().isEmpty()) {
      return most;
    }
    return switch (workload
        .at("/spec/memberUpdateStrategy")
        .asString(profile.spec().get("updateStrategy").text())) {
      case "Parallel" -> most;
      // Half of the followers at a time, rounded up.
      case "BestEffortParallel" -> Math.min(most, Math.max(1, wanted.size() / 2));
      default -> 1;
    };
  }

  /** Adds a roll of some pods to a plan, unless the spec leaves that to whoever deletes them. */
  Plan rolling(Plan plan, Collection<String> names, JsonNode spec) {
    return spec.at("/instanceUpdateStrategy/type").asString("").equals("OnDelete")
        ? plan
        : plan.stopping(names, rollsAtOnce(spec));
  }

  /** Returns the pods of one instance template. The default one has no name. */
  List<String> podsOf(String template) {
    Map<String, String> templates = new Workload(workload).templatesByPod(workload.path("spec"));
    return wanted.stream().filter(pod -> template.equals(templates.get(pod))).toList();
  }

  /** Returns the pods that it would have under a spec. */
  List<String> podsUnder(JsonNode spec) {
    return new Workload(workload).podNames(spec);
  }
}
