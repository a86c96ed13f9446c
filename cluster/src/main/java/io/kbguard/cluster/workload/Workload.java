package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The InstanceSet of a Component. */
public record Workload(JsonNode json) {
  public static final String OWNER_LABEL = "workloads.kubeblocks.io/instance";

  /** Returns the name of the InstanceSet that a pod belongs to, if it belongs to one. */
  public static Optional<String> ownerOf(JsonNode pod) {
    return owner(pod, "InstanceSet")
        .map(owner -> owner.path("name").asString(""))
        .or(() -> ownerOfInstance(pod))
        .or(() -> label(pod, OWNER_LABEL));
  }

  /** With {@code enableInstanceAPI}, an Instance of the pod's name stands in between. */
  private static Optional<String> ownerOfInstance(JsonNode pod) {
    return owner(pod, "Instance")
        .filter(owner -> owner.path("name").asString("").equals(Api.nameOf(pod)))
        .flatMap(owner -> label(pod, KubeBlocksMetadata.CLUSTER_LABEL))
        .flatMap(
            cluster ->
                label(pod, KubeBlocksMetadata.COMPONENT_LABEL).map(name -> cluster + "-" + name));
  }

  private static Optional<JsonNode> owner(JsonNode pod, String kind) {
    return pod.at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("kind").asString("").equals(kind))
        .findFirst();
  }

  private static Optional<String> label(JsonNode pod, String key) {
    return Optional.of(KubeBlocksMetadata.label(pod, key)).filter(text -> !text.isEmpty());
  }

  /** Whether the pod's owner is this workload or one of its Instances. Labels do not suffice. */
  public boolean owns(JsonNode pod) {
    return owner(pod, "InstanceSet")
        .map(owner -> owner.path("uid").asString("").equals(Api.uidOf(json)))
        .orElseGet(() -> ownerOfInstance(pod).filter(name()::equals).isPresent());
  }

  public String name() {
    return Api.nameOf(json);
  }

  public String namespace() {
    return Api.namespaceOf(json);
  }

  public Optional<StepContainer> step() {
    return StepContainer.in(json.at("/spec/template/spec"));
  }

  Optional<WorkloadEngine> engine() {
    return step().map(StepContainer::engineId).flatMap(WorkloadEngine.ALL::find);
  }

  /** Whether it has a permit or a person's choice, be that one of a later version. */
  public boolean hasPermit() {
    return json.at("/metadata/annotations").has(Permit.ANNOTATION);
  }

  /** Returns whether memberJoin has succeeded for a pod, or nothing if that is not on record. */
  public Optional<Boolean> hasJoined(String pod) {
    return Patches.named(KubeBlocksMetadata.replicaRecords(json), pod)
        .flatMap(record -> record.path("memberJoined").booleanValueOpt());
  }

  boolean hasPendingJoin() {
    return KubeBlocksMetadata.replicaRecords(json)
        .valueStream()
        .anyMatch(record -> !record.path("memberJoined").asBoolean(true));
  }

  /** Whether a pod is the only one that has joined, while all the others are waiting to. */
  boolean isSoleMember(String pod) {
    return hasPendingJoin()
        && podNames().stream()
            .filter(each -> hasJoined(each).orElse(true))
            .toList()
            .equals(List.of(pod));
  }

  /** Whether a name has the form of one of this workload's pods, wanted now or not. */
  public boolean couldName(String pod) {
    return pod.matches(podPattern());
  }

  /** Whether a claim is one of this workload's, or was left by an earlier one of the same name. */
  boolean couldOwn(JsonNode claim) {
    JsonNode labels = claim.at("/metadata/labels");
    JsonNode selector = json.at("/spec/selector/matchLabels");
    return (!selector.isEmpty()
            && selector.properties().stream()
                .allMatch(label -> label.getValue().equals(labels.path(label.getKey()))))
        || claimNames().stream()
            .anyMatch(name -> Api.nameOf(claim).matches(Pattern.quote(name + "-") + podPattern()));
  }

  /** Returns the names of one pod's claims. */
  List<String> claimsOf(String pod) {
    return claimNames().stream().map(name -> name + "-" + pod).toList();
  }

  private List<String> claimNames() {
    return Stream.concat(Stream.of(json.path("spec")), json.at("/spec/instances").valueStream())
        .flatMap(holder -> holder.path("volumeClaimTemplates").valueStream())
        .map(template -> template.at("/metadata/name").asString(template.path("name").asString("")))
        .distinct()
        .toList();
  }

  private String podPattern() {
    String templates =
        json.at("/spec/instances")
            .valueStream()
            .map(each -> "|" + Pattern.quote(each.path("name").asString("") + "-"))
            .collect(Collectors.joining());
    return Pattern.quote(name() + "-") + "(" + templates + ")[0-9]+";
  }

  /** Returns the names of the pods that the spec asks for. */
  public List<String> podNames() {
    return podNames(json.path("spec"));
  }

  /** Returns the pods that it would have under another spec, such as its part of a Cluster. */
  public List<String> podNames(JsonNode spec) {
    return List.copyOf(templatesByPod(spec).keySet());
  }

  /** Returns the instance template of each pod under a spec. The default one has no name. */
  public Map<String, String> templatesByPod(JsonNode spec) {
    return PodNames.of(name(), spec, json.at("/status/assignedOrdinals"));
  }
}
