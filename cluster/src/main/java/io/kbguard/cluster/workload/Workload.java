package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.StepContainer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The InstanceSet of a Component. */
public record Workload(JsonNode json) {
  static final String CLUSTER_LABEL = "app.kubernetes.io/instance";
  static final String COMPONENT_LABEL = "apps.kubeblocks.io/component-name";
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
        .flatMap(owner -> label(pod, CLUSTER_LABEL))
        .flatMap(cluster -> label(pod, COMPONENT_LABEL).map(name -> cluster + "-" + name));
  }

  private static Optional<JsonNode> owner(JsonNode pod, String kind) {
    return pod.at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("kind").asString("").equals(kind))
        .findFirst();
  }

  private static Optional<String> label(JsonNode pod, String key) {
    return pod.at("/metadata/labels").path(key).stringValueOpt().filter(text -> !text.isEmpty());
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

  String namespace() {
    return Api.namespaceOf(json);
  }

  Optional<StepContainer> step() {
    return StepContainer.in(json.at("/spec/template/spec"));
  }

  /** Whether a name has the form of one of this workload's pods, wanted now or not. */
  boolean couldName(String pod) {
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
