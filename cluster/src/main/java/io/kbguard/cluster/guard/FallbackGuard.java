package io.kbguard.cluster.guard;

import io.kbguard.cluster.addon.AddonAssembler;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.component.StatefulSetOperator;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.plan.ClusterUpdateReader;
import io.kbguard.cluster.plan.EnsemblePlan;
import io.kbguard.cluster.plan.ManagerAccounts;
import io.kbguard.cluster.plan.OperatorResizeReader;
import io.kbguard.cluster.plan.OpsRequestReader;
import io.kbguard.cluster.plan.PodRequestReader;
import io.kbguard.cluster.plan.RequestPlans;
import io.kbguard.cluster.plan.WorkloadUpdateReader;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.rules.model.ResourceKind;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
final class FallbackGuard {
  private final StoredAddons stored;
  private final AddonAssembler addons;
  private final ManagerAccounts managers;
  private final Informer<JsonNode> workloads;
  private final Informer<JsonNode> pods;
  private final List<Informer<JsonNode>> operatorPods;

  FallbackGuard(Api api, StoredAddons stored, ManagerAccounts managers) {
    this.stored = stored;
    addons = new AddonAssembler(stored, Optional.empty());
    this.managers = managers;
    workloads = api.watch(Api.WORKLOADS, Map.of(), FallbackGuard::outlineOfWorkload);
    pods =
        api.watch(
            Api.PODS,
            Map.of("app.kubernetes.io/managed-by", "kubeblocks"),
            FallbackGuard::outlineOfPod);
    operatorPods =
        StatefulSetOperator.ALL.all().stream()
            .map(each -> api.watch(Api.PODS, each.memberLabels(), FallbackGuard::outlineOfPod))
            .toList();
  }

  /** Whether a request may cost a guarded ensemble a working member. */
  boolean disrupts(AdmissionRequest request) {
    JsonNode object = request.object();
    return switch (request.resource()) {
      case "pods/eviction" -> isAtRisk(request);
      case "pods" ->
          managers.mayRollPods(request.user())
              && (request.operation().equals("DELETE") || PodRequestReader.restarts(request, ""))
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
          OpsRequestReader.momentOf(request).isPresent()
              && RequestPlans.hasPlans(object)
              && needsVerdict(
                  request,
                  each ->
                      KubeBlocksMetadata.label(each, KubeBlocksMetadata.CLUSTER_LABEL)
                          .equals(object.at("/spec/clusterName").asString("")),
                  found -> RequestPlans.of(object, JsonNodeFactory.instance.missingNode(), found));
      case "clusters" ->
          ClusterUpdateReader.needsVerdict(request, () -> managers.isNamed(request.user()))
              && needsVerdict(
                  request,
                  each ->
                      KubeBlocksMetadata.label(each, KubeBlocksMetadata.CLUSTER_LABEL)
                          .equals(request.name()),
                  found -> ClusterUpdateReader.plans(request, found));
      case "components", "instancesets", "instancesets/scale" ->
          !managers.isNamed(request.user())
              && needsVerdict(
                  request,
                  each -> Api.nameOf(each).equals(request.name()),
                  found ->
                      found.stream()
                          .flatMap(each -> WorkloadUpdateReader.plans(request, each).stream())
                          .toList());
      default ->
          StatefulSetOperator.ofRequest(request)
              .filter(operator -> OperatorResizeReader.resizes(request, operator))
              .isPresent();
    };
  }

  private boolean needsVerdict(
      AdmissionRequest request,
      Predicate<JsonNode> concerned,
      Function<List<Ensemble>, List<EnsemblePlan>> plans) {
    if (isBlind()) {
      return true;
    }
    return !areRepairs(plans.apply(ensemblesIn(request.namespace(), concerned).toList()));
  }

  static boolean areRepairs(List<EnsemblePlan> plans) {
    return plans.stream()
        .allMatch(
            each ->
                Safety.isRepair(
                    each.ensemble().unready(), each.ensemble().unjoined(), each.plan()));
  }

  /** A pod that the watch has not shown yet counts if its workload wants it. */
  private boolean isAtRisk(AdmissionRequest request) {
    String name = request.name();
    if (!PodRequestReader.mayBeMember(name)) {
      return false;
    }
    Optional<JsonNode> seen =
        Optional.of(request.oldObject())
            .filter(JsonNode::isObject)
            .or(
                () ->
                    Stream.concat(Stream.of(pods), operatorPods.stream())
                        .flatMap(each -> in(request.namespace(), each))
                        .filter(pod -> Api.nameOf(pod).equals(name))
                        .findFirst());
    if (seen.filter(pod -> !Pods.isReady(pod) || Api.isDeleting(pod)).isPresent()) {
      return false;
    }
    return seen.flatMap(StatefulSetOperator::ofPod).isPresent()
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
    Map<String, List<JsonNode>> byOwner = EnsembleReader.byOwner(in(namespace, pods).toList());
    return in(namespace, workloads)
        .filter(concerned)
        .map(
            workload ->
                new Ensemble(
                    workload,
                    workload,
                    Ensemble.wantedBy(workload),
                    EnsembleReader.byName(byOwner.getOrDefault(Api.nameOf(workload), List.of())),
                    profileOf(workload)));
  }

  /**
   * KubeBlocks names the definition in a label. Without it, the workload is taken for replicated.
   */
  private DefinitionProfile profileOf(JsonNode workload) {
    String name = KubeBlocksMetadata.label(workload, "app.kubernetes.io/component");
    return stored.definitions().stream()
        .filter(each -> each.is(ResourceKind.COMPONENT_DEFINITION) && each.name().equals(name))
        .findFirst()
        .map(each -> addons.installed(each, AddonAssembler.ConfigMaps.NONE))
        .map(definition -> DefinitionProfile.of(UnknownEngine.INSTANCE, "", definition))
        .orElse(DefinitionProfile.UNKNOWN);
  }

  private static JsonNode outlineOfWorkload(JsonNode whole) {
    ObjectNode outline = outline(whole);
    ObjectNode spec = JsonFields.copyOf(whole.path("spec"));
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
        .put(
            KubeBlocksMetadata.REPLICAS_STATUS,
            KubeBlocksMetadata.annotation(whole, KubeBlocksMetadata.REPLICAS_STATUS));
    outline
        .putObject("status")
        .set("assignedOrdinals", JsonFields.copyOf(whole.at("/status/assignedOrdinals")));
    return outline;
  }

  private static JsonNode outlineOfPod(JsonNode whole) {
    ObjectNode outline = outline(whole);
    Set<String> kept = new HashSet<>(Set.of("kubeblocks.io/role"));
    StatefulSetOperator.ofPod(whole).ifPresent(each -> kept.addAll(each.memberLabels().keySet()));
    ObjectNode labels = outline.withObject("/metadata/labels").retain(kept);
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
            JsonFields.copyOf(whole.path("metadata"))
                .retain("namespace", "name", "labels", "deletionTimestamp"));
  }
}
