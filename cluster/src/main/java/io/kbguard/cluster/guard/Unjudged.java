package io.kbguard.cluster.guard;

import io.kbguard.cluster.addon.AddonAssembler;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.rules.model.ResourceKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Answers a request that cannot be judged, from watches alone. A disruption of a guarded ensemble
 * must be retried. All else passes, and so does a repair that needs no word from the engine.
 */
final class Unjudged {
  private final StoredAddons stored;
  private final AddonAssembler addons;
  private final Managers managers;
  private final Informer<JsonNode> workloads;
  private final Informer<JsonNode> pods;
  private final Informer<JsonNode> pravegaPods;

  Unjudged(Api api, StoredAddons stored, Managers managers) {
    this.stored = stored;
    addons = new AddonAssembler(stored, Optional.empty());
    this.managers = managers;
    workloads = api.watch(Api.WORKLOADS, Map.of(), Unjudged::outlineOfWorkload);
    pods =
        api.watch(
            Api.PODS, Map.of("app.kubernetes.io/managed-by", "kubeblocks"), Unjudged::outlineOfPod);
    pravegaPods = api.watch(Api.PODS, PravegaEnsembles.MEMBER_LABEL, Unjudged::outlineOfPod);
  }

  /** Whether a request may cost a guarded ensemble a working member. */
  boolean disrupts(AdmissionRequest request) {
    JsonNode object = request.object();
    return switch (request.resource()) {
      case "pods/eviction" -> isAtRisk(request);
      case "pods" ->
          managers.mayRollPods(request.user())
              && (request.operation().equals("DELETE") || PodCases.restarts(request, ""))
              && isAtRisk(request);
      default ->
          request.operation().matches("CREATE|UPDATE")
              && (!object.isObject() || changesMembers(request));
    };
  }

  private boolean changesMembers(AdmissionRequest request) {
    JsonNode object = request.object();
    return switch (request.resource()) {
      case "opsrequests", "opsrequests/status", "rollouts" ->
          RequestCases.momentOf(request).isPresent()
              && RequestPlans.hasPlans(object)
              && needsVerdict(
                  request,
                  each ->
                      Kinds.label(each, Kinds.CLUSTER_LABEL)
                          .equals(object.at("/spec/clusterName").asString("")),
                  found ->
                      RequestPlans.of(
                          object,
                          found,
                          each -> Optional.of(Kinds.copyOf(each.workload().path("spec")))));
      case "clusters" ->
          ClusterCases.needsVerdict(request, () -> managers.isNamed(request.user()))
              && needsVerdict(
                  request,
                  each -> Kinds.label(each, Kinds.CLUSTER_LABEL).equals(request.name()),
                  found -> ClusterCases.changes(request, found));
      case "components", "instancesets", "instancesets/scale" ->
          !managers.isNamed(request.user())
              && needsVerdict(
                  request,
                  each -> Api.nameOf(each).equals(request.name()),
                  found ->
                      found.stream()
                          .flatMap(each -> WorkloadCases.changes(request, each).stream())
                          .toList());
      case "zookeeperclusters", "zookeeperclusters/scale" -> PravegaCases.resizes(request);
      default -> false;
    };
  }

  private boolean needsVerdict(
      AdmissionRequest request,
      Predicate<JsonNode> concerned,
      Function<List<Ensemble>, List<Change>> changes) {
    if (isBlind()) {
      return true;
    }
    return !areRepairs(changes.apply(ensemblesIn(request.namespace(), concerned).toList()));
  }

  static boolean areRepairs(List<Change> changes) {
    return changes.stream()
        .allMatch(
            each ->
                Safety.isRepair(
                    each.ensemble().unready(), each.ensemble().unjoined(), each.plan()));
  }

  /** A pod that the watch has not shown yet counts if its workload wants it. */
  private boolean isAtRisk(AdmissionRequest request) {
    String name = request.name();
    if (!PodCases.mayBeMember(name)) {
      return false;
    }
    Optional<JsonNode> seen =
        Optional.of(request.oldObject())
            .filter(JsonNode::isObject)
            .or(
                () ->
                    Stream.concat(
                            in(request.namespace(), pods), in(request.namespace(), pravegaPods))
                        .filter(pod -> Api.nameOf(pod).equals(name))
                        .findFirst());
    if (seen.filter(pod -> !Pods.isReady(pod) || Api.isDeleting(pod)).isPresent()) {
      return false;
    }
    return seen.flatMap(PravegaEnsembles::ownerOf).isPresent()
        || (seen.isPresent() ? isBlind() : pods.whyNotSynced().isPresent())
        || ensemblesIn(request.namespace(), each -> name.startsWith(Api.nameOf(each) + "-"))
            .anyMatch(each -> each.protects(name));
  }

  /** Without KubeBlocks there are no InstanceSets to watch, and no pods of it either. */
  private boolean isBlind() {
    return pods.whyNotSynced().isPresent()
        || (workloads.whyNotSynced().isPresent() && !pods.items().isEmpty());
  }

  private static Stream<JsonNode> in(String namespace, Informer<JsonNode> watch) {
    return watch.startingWith(namespace + "/").stream();
  }

  /** An InstanceSet has its Component's name and labels, and so can stand in for it. */
  private Stream<Ensemble> ensemblesIn(String namespace, Predicate<JsonNode> concerned) {
    Map<String, List<JsonNode>> byOwner = Ensembles.byOwner(in(namespace, pods).toList());
    return in(namespace, workloads)
        .filter(concerned)
        .map(
            workload ->
                new Ensemble(
                    workload,
                    workload,
                    Ensemble.wantedBy(workload),
                    Ensembles.byName(byOwner.getOrDefault(Api.nameOf(workload), List.of())),
                    profileOf(workload)));
  }

  /**
   * KubeBlocks names the definition in a label. Without it, the workload is taken for replicated.
   */
  private Profile profileOf(JsonNode workload) {
    String name = Kinds.label(workload, "app.kubernetes.io/component");
    return stored.definitions().stream()
        .filter(each -> each.is(ResourceKind.COMPONENT_DEFINITION) && each.name().equals(name))
        .findFirst()
        .map(each -> addons.installed(each, AddonAssembler.ConfigMaps.NONE))
        .map(definition -> new Profile(EngineType.OTHER, "", Optional.of(definition)))
        .orElse(Profile.UNKNOWN);
  }

  private static JsonNode outlineOfWorkload(JsonNode whole) {
    ObjectNode outline = outline(whole);
    ObjectNode spec = Kinds.copyOf(whole.path("spec"));
    outline.set(
        "spec",
        spec.without(
            List.of(
                "template",
                "selector",
                "lifecycleActions",
                "membershipReconfiguration",
                "configs")));
    outline
        .withObject("/metadata/annotations")
        .put(Kinds.REPLICAS_STATUS, Kinds.annotation(whole, Kinds.REPLICAS_STATUS));
    outline
        .putObject("status")
        .set("assignedOrdinals", Kinds.copyOf(whole.at("/status/assignedOrdinals")));
    return outline;
  }

  private static JsonNode outlineOfPod(JsonNode whole) {
    ObjectNode outline = outline(whole);
    ObjectNode labels =
        outline.withObject("/metadata/labels").retain("app", "kind", "kubeblocks.io/role");
    Workload.ownerOf(whole).ifPresent(owner -> labels.put(Workload.OWNER_LABEL, owner));
    ObjectNode status =
        outline.putObject("status").put("phase", whole.at("/status/phase").asString("Pending"));
    if (Pods.isReady(whole)) {
      status.putArray("conditions").addObject().put("type", "Ready").put("status", "True");
    }
    return outline;
  }

  private static ObjectNode outline(JsonNode whole) {
    return JsonNodeFactory.instance
        .objectNode()
        .set(
            "metadata",
            Kinds.copyOf(whole.path("metadata"))
                .retain("namespace", "name", "labels", "deletionTimestamp"));
  }
}
