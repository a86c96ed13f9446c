package io.kbguard.cluster.component;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.safety.Plan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A Component, or the object of another operator, as the API server has it now.
 *
 * @param workload its InstanceSet or StatefulSet
 * @param wanted the names of the pods that the workload asks for
 * @param pods those that exist, by name
 */
public record Ensemble(
    JsonNode owner,
    JsonNode workload,
    List<String> wanted,
    Map<String, JsonNode> pods,
    DefinitionProfile profile) {
  public String name() {
    return Api.nameOf(owner);
  }

  public String namespace() {
    return Api.namespaceOf(owner);
  }

  /** Whether a request's entry means this: it may name a component, or a whole sharding. */
  public boolean isCalled(String name) {
    return !name.isEmpty()
        && (name.equals(KubeBlocksMetadata.label(owner, KubeBlocksMetadata.COMPONENT_LABEL))
            || name.equals(sharding())
            || name().equals(cluster() + "-" + name));
  }

  public String cluster() {
    return KubeBlocksMetadata.label(owner, KubeBlocksMetadata.CLUSTER_LABEL);
  }

  /** Returns the name of the sharding of which it is a shard, or else nothing. */
  public String sharding() {
    return KubeBlocksMetadata.label(owner, KubeBlocksMetadata.SHARDING_LABEL);
  }

  /**
   * Whether its pods and another Component's are members of one and the same cluster of the engine.
   */
  public boolean sharesEngineWith(Ensemble other) {
    return profile.engine().spansComponents()
        && profile.engine().equals(other.profile.engine())
        && namespace().equals(other.namespace())
        && cluster().equals(other.cluster())
        && sharding().equals(other.sharding());
  }

  /**
   * Returns the value that the Component, or else its definition, gives a variable of the engine's
   * container.
   */
  public Optional<String> variable(String name) {
    return Patches.named(owner.at("/spec/env"), name)
        .map(variable -> variable.path("value").asString(""))
        .or(
            () ->
                Stream.concat(
                        profile.spec().each("vars"),
                        profile
                            .definition()
                            .flatMap(each -> each.container(profile.container()))
                            .stream()
                            .flatMap(each -> each.node().each("env")))
                    .filter(variable -> variable.get("name").text().equals(name))
                    .map(variable -> variable.get("value").text())
                    .findFirst());
  }

  public boolean isDeleting() {
    return Api.isDeleting(owner) || Api.isDeleting(workload);
  }

  /** KubeBlocks 1.0 stops a workload by setting its replicas to 0. */
  public boolean isStopped() {
    return workload.at("/spec/replicas").asInt(1) == 0
        || Stream.of(owner, workload).anyMatch(each -> each.at("/spec/stop").asBoolean(false));
  }

  /** Whether it is stopped or being torn down, so that no pod needs protecting. */
  public boolean isEnding() {
    return isStopped() || isDeleting();
  }

  /**
   * Whether it is new, and its pods are up for the postProvision that is yet to set the engine up.
   * KubeBlocks runs that only once they are up to date, so a roll cannot wait for its effect.
   */
  public boolean awaitsPostProvision() {
    return owner.at("/status/phase").asString("").equals("Creating")
        && profile.action("postProvision").isPresent()
        && KubeBlocksMetadata.annotation(owner, KubeBlocksMetadata.POST_PROVISION_DONE).isEmpty()
        && unready().isEmpty();
  }

  /** Whether the loss of this pod matters: it is wanted, by an ensemble that is meant to run. */
  public boolean protects(String pod) {
    return !isEnding() && isReplicated() && wanted.contains(pod);
  }

  /** Whether its members hold data or roles. Otherwise it is stateless, and is left alone. */
  public boolean isReplicated() {
    return profile.isReplicated()
        || hasState(owner)
        || hasState(workload)
        || pods.values().stream().anyMatch(Pods::hasState);
  }

  /** Whether a Component or an InstanceSet gives its pods volumes or roles. */
  public static boolean hasState(JsonNode object) {
    JsonNode spec = object.path("spec");
    return !spec.path("roles").isEmpty()
        || Stream.concat(Stream.of(spec), spec.path("instances").valueStream())
            .anyMatch(each -> !each.path("volumeClaimTemplates").isEmpty());
  }

  /** Returns the pods that a workload asks for, or that it will ask for again once started. */
  public static List<String> wantedBy(JsonNode workload) {
    List<String> names = new Workload(workload).podNames();
    return names.isEmpty()
        ? KubeBlocksMetadata.replicaRecords(workload)
            .valueStream()
            .map(each -> each.path("name").asString(""))
            .toList()
        : names;
  }

  /** Returns the pods that are being deleted, or that the workload is about to delete. */
  public Set<String> terminating() {
    return pods.keySet().stream()
        .filter(name -> Api.isDeleting(pod(name)) || !wanted.contains(name))
        .collect(Collectors.toSet());
  }

  public JsonNode pod(String name) {
    return pods.getOrDefault(name, JsonNodeFactory.instance.missingNode());
  }

  /** Returns the wanted pods, then those that only still exist. */
  public List<String> names() {
    return Stream.concat(wanted.stream(), pods.keySet().stream().sorted()).distinct().toList();
  }

  public Set<String> where(Predicate<JsonNode> test) {
    return names().stream().filter(name -> test.test(pod(name))).collect(Collectors.toSet());
  }

  /** Returns the wanted pods that are missing, Pending or not Ready. */
  public Set<String> unready() {
    return wanted.stream().filter(name -> !Pods.isReady(pod(name))).collect(Collectors.toSet());
  }

  /** Returns the pods for which KubeBlocks has recorded no join, and would call no memberLeave. */
  public Set<String> unjoined() {
    JsonNode records = KubeBlocksMetadata.replicaRecords(workload);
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
  public int rollsAtOnce(JsonNode spec) {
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
  public Plan rolling(Plan plan, Collection<String> names, JsonNode spec) {
    return spec.at("/instanceUpdateStrategy/type").asString("").equals("OnDelete")
        ? plan
        : plan.stopping(names, rollsAtOnce(spec));
  }

  /** Returns the pods of one instance template. The default one has no name. */
  public List<String> podsOf(String template) {
    Map<String, String> templates = new Workload(workload).templatesByPod(workload.path("spec"));
    return wanted.stream().filter(pod -> template.equals(templates.get(pod))).toList();
  }

  /** Returns the pods that it would have under a spec. */
  public List<String> podsUnder(JsonNode spec) {
    return new Workload(workload).podNames(spec);
  }
}
