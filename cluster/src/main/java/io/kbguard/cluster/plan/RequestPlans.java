package io.kbguard.cluster.plan;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.rules.model.Definition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Works out what an OpsRequest or a Rollout does to a Cluster's ensembles. */
public final class RequestPlans {
  private static final Set<String> HARMLESS =
      Set.of("Start", "Stop", "Backup", "Restore", "Expose", "VolumeExpansion");

  /** Where each type that can cost a member keeps its entries. */
  private static final Map<String, String> ENTRIES =
      Map.of(
          "Restart", "/restart",
          "Upgrade", "/upgrade/components",
          "VerticalScaling", "/verticalScaling",
          "Reconfiguring", "/reconfigures",
          "HorizontalScaling", "/horizontalScaling",
          "Switchover", "/switchover",
          "RebuildInstance", "/rebuildFrom");

  private RequestPlans() {}

  /** Whether a request may take a member down, in a way that a plan can describe. */
  public static boolean hasPlans(JsonNode request) {
    return isRollout(request) || ENTRIES.containsKey(typeOf(request));
  }

  /** Returns the pointer, within a request's spec, to the entries of a type that has plans. */
  static String entriesAt(String type) {
    return Objects.requireNonNull(ENTRIES.get(type));
  }

  static List<String> warnings(JsonNode request) {
    return hasPlans(request) || HARMLESS.contains(typeOf(request))
        ? List.of()
        : List.of(
            "a request of the type "
                + typeOf(request)
                + " is not judged, since its effect on the members is unknown");
  }

  /** Without the Cluster, which is then a missing node, each ensemble's workload stands for it. */
  public static List<EnsemblePlan> of(
      JsonNode request, JsonNode cluster, List<Ensemble> ensembles) {
    return EnsemblePlan.of(
        ensembles,
        ensemble ->
            specOf(cluster, ensemble).stream()
                .flatMap(
                    spec ->
                        entriesFor(request, ensemble)
                            .map(
                                entry ->
                                    shardRemoval(entry, ensemble, ensembles, cluster)
                                        .orElseGet(
                                            () ->
                                                plan(request, entry, ensemble, spec)
                                                    .upgrading(
                                                        entry
                                                            .path("serviceVersion")
                                                            .stringValueOpt()
                                                            .stream()
                                                            .toList())))));
  }

  private static Optional<ObjectNode> specOf(JsonNode cluster, Ensemble ensemble) {
    return cluster.isMissingNode()
        ? Optional.of(JsonFields.copyOf(ensemble.workload().path("spec")))
        : ClusterSpecs.of(cluster, ensemble);
  }

  private static Optional<Plan> shardRemoval(
      JsonNode entry, Ensemble shard, List<Ensemble> all, JsonNode cluster) {
    JsonNode before = ShardRemovals.entryIn(cluster, shard);
    return Optional.of(entry.path("shards"))
        .filter(JsonNode::isNumber)
        .flatMap(
            number ->
                ShardRemovals.of(
                    shard, all, before, JsonFields.copyOf(before).set("shards", number)));
  }

  static Stream<JsonNode> entriesFor(JsonNode request, Ensemble ensemble) {
    Stream<String> lists =
        isRollout(request)
            ? Stream.of("/components", "/shardings")
            : Stream.ofNullable(ENTRIES.get(typeOf(request)));
    return lists
        .flatMap(list -> request.path("spec").at(list).valueStream())
        .filter(
            entry ->
                ensemble.isCalled(
                        entry.path(isRollout(request) ? "name" : "componentName").asString(""))
                    || ensemble.name().equals(entry.path("componentObjectName").asString("")));
  }

  private static Plan plan(JsonNode request, JsonNode entry, Ensemble ensemble, JsonNode spec) {
    if (isRollout(request)) {
      return rollout(entry, ensemble, spec);
    }
    return switch (typeOf(request)) {
      case "Restart" ->
          ensemble.rolling(Plan.of("restart", Plan.Kind.ROUTINE), ensemble.wanted(), spec);
      case "Upgrade" ->
          ensemble.rolling(Plan.of("upgrade", Plan.Kind.CHANGE), ensemble.wanted(), spec);
      case "VerticalScaling" ->
          ensemble.rolling(Plan.of("resize", Plan.Kind.CHANGE), resized(entry, ensemble), spec);
      case "Reconfiguring" ->
          ensemble.rolling(
              Plan.of("reconfiguration", Plan.Kind.CHANGE),
              reloads(entry, ensemble) ? List.of() : ensemble.wanted(),
              spec);
      case "HorizontalScaling" ->
          ClusterSpecs.plan(
              ensemble,
              spec,
              HorizontalScaling.apply(new Workload(ensemble.workload()), spec, entry));
      case "Switchover" -> switchover(entry, ensemble);
      default -> rebuild(entry, ensemble, spec);
    };
  }

  /** All strategies but one begin with new pods. Their later steps arrive as Cluster updates. */
  private static Plan rollout(JsonNode entry, Ensemble ensemble, JsonNode spec) {
    if (entry.at("/strategy/inplace").isObject()) {
      return ensemble.rolling(Plan.of("rollout", Plan.Kind.CHANGE), ensemble.wanted(), spec);
    }
    int size = ensemble.wanted().size();
    JsonNode canaries = entry.path("replicas");
    boolean replacesAll =
        entry.at("/strategy/replace").isObject()
            || (entry.at("/strategy/create/promotion/auto").asBoolean(false)
                && (canaries.asString("").equals("100%") || canaries.asInt(0) >= size));
    return replacesAll
        ? Plan.of("rollout", Plan.Kind.REPLACEMENT).adding(nextPods(ensemble, spec, size))
        : Plan.of("rollout", Plan.Kind.ROUTINE).adding(nextPods(ensemble, spec, 1));
  }

  private static List<String> resized(JsonNode entry, Ensemble ensemble) {
    return entry.path("requests").isEmpty()
            && entry.path("limits").isEmpty()
            && !entry.path("instances").isEmpty()
        ? entry
            .path("instances")
            .valueStream()
            .flatMap(each -> ensemble.podsOf(each.path("name").asString("")).stream())
            .toList()
        : ensemble.wanted();
  }

  private static boolean reloads(JsonNode entry, Ensemble ensemble) {
    Optional<Definition> definition = ensemble.profile().definition();
    return definition.isPresent()
        && !entry.path("parameters").isEmpty()
        && entry
            .path("parameters")
            .valueStream()
            .allMatch(
                each ->
                    ReloadableParameters.isReloadable(
                        definition.get(), each.path("key").asString("")));
  }

  private static Plan switchover(JsonNode entry, Ensemble ensemble) {
    if (!ensemble.sharding().isEmpty()
        && !ensemble.wanted().contains(entry.path("instanceName").asString(""))) {
      return Plan.of("switchover", Plan.Kind.ROUTINE);
    }
    Plan plan = Plan.of("switchover", Plan.Kind.SWITCHOVER);
    String candidate = entry.path("candidateName").asString("");
    return candidate.isEmpty() || candidate.equals("*") ? plan : plan.promoting(candidate);
  }

  private static Plan rebuild(JsonNode entry, Ensemble ensemble, JsonNode spec) {
    List<String> pods =
        entry
            .path("instances")
            .valueStream()
            .map(each -> each.path("name").asString(""))
            .filter(ensemble.wanted()::contains)
            .distinct()
            .toList();
    Plan plan =
        Plan.of("rebuild", Plan.Kind.REBUILD)
            .restorable(!entry.path("backupName").asString("").isEmpty());
    return entry.path("inPlace").asBoolean(false)
        ? plan.wiping(pods)
        : plan.removing(pods).adding(nextPods(ensemble, spec, pods.size()));
  }

  private static List<String> nextPods(Ensemble ensemble, JsonNode spec, int count) {
    JsonNode larger = JsonFields.copyOf(spec).put("replicas", ensemble.wanted().size() + count);
    return ensemble.podsUnder(larger).stream()
        .filter(name -> !ensemble.wanted().contains(name))
        .limit(count)
        .toList();
  }

  private static boolean isRollout(JsonNode request) {
    return request.path("kind").asString("").equals("Rollout");
  }

  private static String typeOf(JsonNode request) {
    return request.at("/spec/type").asString("");
  }
}
