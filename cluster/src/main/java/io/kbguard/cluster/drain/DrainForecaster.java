package io.kbguard.cluster.drain;

import com.google.common.collect.Maps;
import io.kbguard.cluster.admission.AccessReviews;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.StatefulSetOperator;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.guard.ClusterVisits;
import io.kbguard.cluster.health.ComponentHealth;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.lease.Ledger;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.cluster.plan.EnsemblePlan;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.Absences;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Foretells the drain of a node. It writes nothing. */
public final class DrainForecaster {
  private static final String EVICTION_WEBHOOK = "evictions.guard.kbguard.io";

  /** What is known of one Cluster's pods on the node, before the budgets are applied. */
  private record Part(
      List<Eviction> evictions, List<DrainForecast.Stop> stops, List<String> gaps) {}

  private final Api api;
  private final ClusterInspector inspector;
  private final JsonNode node;
  private final StoredSurroundings surroundings;
  private final Rescheduling rescheduling;

  private DrainForecaster(
      Api api, ClusterInspector inspector, JsonNode node, List<JsonNode> nodes) {
    this.api = api;
    this.inspector = inspector;
    this.node = node;
    surroundings = new StoredSurroundings(api);
    rescheduling = new Rescheduling(Api.nameOf(node), nodes, surroundings);
  }

  /**
   * Reads the node and its pods, and probes their ensembles.
   *
   * @throws IOException if there is no such node
   */
  public static DrainForecast forecast(
      Api api, ClusterInspector inspector, String name, ClusterVisits.Progress progress)
      throws IOException, InterruptedException {
    List<JsonNode> nodes = api.listEverywhere(ResourceTypes.NODES, Map.of());
    JsonNode node =
        nodes.stream()
            .filter(each -> Api.nameOf(each).equals(name))
            .findFirst()
            .orElseThrow(() -> new IOException("there is no node " + name));
    return new DrainForecaster(api, inspector, node, nodes).forecast(progress);
  }

  private DrainForecast forecast(ClusterVisits.Progress progress) throws InterruptedException {
    List<JsonNode> pods = api.listByField(Api.PODS, "", "spec.nodeName", Api.nameOf(node));
    Collection<List<JsonNode>> groups =
        pods.stream()
            .filter(pod -> !DrainFlags.isSkipped(pod))
            .collect(Collectors.groupingBy(DrainForecaster::clusterOf))
            .values();
    List<Part> parts = ClusterVisits.run(groups, this::visit, DrainForecaster::unknown, progress);
    List<Eviction> evicted =
        new BudgetedEvictions(surroundings::budgets, this::unschedulableUnder)
            .forecast(parts.stream().flatMap(part -> part.evictions().stream()).toList());
    Stream<Eviction> skipped =
        pods.stream()
            .filter(DrainFlags::isSkipped)
            .map(
                pod ->
                    new Eviction(
                        pod,
                        "",
                        Eviction.Outcome.SKIPPED,
                        Optional.empty(),
                        Optional.empty(),
                        List.of()));
    return new DrainForecast(
        Api.nameOf(node),
        node.at("/spec/unschedulable").asBoolean(false),
        node.at("/status/conditions").valueStream().noneMatch(DrainForecaster::saysSilent),
        Stream.concat(evicted.stream(), skipped)
            .sorted(
                Comparator.comparing(Eviction::outcome)
                    .thenComparing(Eviction::namespace)
                    .thenComparing(Eviction::name))
            .toList(),
        parts.stream()
            .flatMap(part -> part.stops().stream())
            .sorted(
                Comparator.comparing(DrainForecast.Stop::namespace)
                    .thenComparing(DrainForecast.Stop::component))
            .toList(),
        DrainFlags.neededFor(pods),
        unguarded(evicted),
        Stream.concat(
                surroundings.gaps().stream(), parts.stream().flatMap(part -> part.gaps().stream()))
            .sorted()
            .toList());
  }

  private static boolean saysSilent(JsonNode condition) {
    return condition.path("type").asString("").equals("Ready")
        && condition.path("status").asString("").equals("Unknown");
  }

  private static List<String> clusterOf(JsonNode pod) {
    String label =
        StatefulSetOperator.ofPod(pod)
            .map(StatefulSetOperator::ownerLabel)
            .orElse(KubeBlocksMetadata.CLUSTER_LABEL);
    return List.of(Api.namespaceOf(pod), label, KubeBlocksMetadata.label(pod, label));
  }

  private Part visit(List<JsonNode> pods) throws InterruptedException {
    Map<JsonNode, Optional<Disruption>> disruptions = Maps.toMap(pods, inspector::eviction);
    List<EnsemblePlan> plans =
        disruptions.values().stream()
            .flatMap(Optional::stream)
            .flatMap(each -> each.plans().stream())
            .toList();
    Map<String, Ensemble> ensembles = new TreeMap<>();
    plans.forEach(each -> ensembles.put(each.ensemble().name(), each.ensemble()));
    // An eviction asks nothing more of a probe than the members' states.
    List<Observation> observations = inspector.observe(List.copyOf(ensembles.values()));

    Map<String, String> unschedulable = new HashMap<>();
    observations.stream()
        .flatMap(
            each ->
                Stream.concat(
                    Stream.of(each.ensemble()),
                    each.neighbours().stream().map(Observation.Neighbour::ensemble)))
        .flatMap(each -> rescheduling.unschedulable(each.pods().values()))
        .forEach(
            pod -> unschedulable.put(Api.nameOf(pod), rescheduling.obstacle(pod).orElseThrow()));
    List<GuardedEvictions.Candidate> candidates = new ArrayList<>();
    disruptions.forEach(
        (pod, disruption) ->
            candidates.add(
                new GuardedEvictions.Candidate(
                    Eviction.passing(
                        pod,
                        DrainFlags.hasEnded(pod) ? Optional.empty() : rescheduling.obstacle(pod)),
                    disruption,
                    disruption.filter(each -> isOverridden(each, observations)).isPresent())));
    return withLoss(
        GuardedEvictions.forecast(candidates, observations, unschedulable), observations);
  }

  private boolean isOverridden(Disruption eviction, List<Observation> observations) {
    List<Ledger> ledgers =
        observations.stream()
            .filter(each -> !eviction.plansFor(each.ensemble()).isEmpty())
            .map(Observation::ledger)
            .toList();
    return eviction.override().apply(ledgers).isPresent()
        && AccessReviews.allowsSelf(
            api, eviction.guarded().overriding(Api.namespaceOf(eviction.subject())));
  }

  private static Part withLoss(List<Eviction> evictions, List<Observation> observations) {
    Set<String> lost = evictions.stream().map(Eviction::name).collect(Collectors.toSet());
    List<DrainForecast.Stop> stops = new ArrayList<>();
    List<String> gaps = new ArrayList<>();
    for (Observation each : observations) {
      ComponentHealth health = ComponentHealth.of(each);
      EnsembleStatus status = each.status();
      Consumer<String> stop =
          why -> stops.add(new DrainForecast.Stop(health.namespace(), health.name(), why));
      if (health.level() == ComponentHealth.Level.OUTAGE) {
        stop.accept("it does not work even now: " + health.detail());
      } else if (status.isUnreached() || status.isUnfinished()) {
        gaps.add(
            "whether %s/%s survives the loss of the node, since its engine could not be asked"
                .formatted(health.namespace(), health.name()));
      } else {
        List<String> here = status.named(lost).stream().map(MemberStatus::name).toList();
        Absences.outage(status, "the loss of " + String.join(", ", here), lost).ifPresent(stop);
      }
    }
    return new Part(evictions, stops, gaps);
  }

  private static Part unknown(List<JsonNode> pods, String cause) {
    Eviction.Obstacle obstacle =
        new Eviction.Obstacle(
            DenialReason.NOT_CHECKED.id(), cause, "Mend that, and check again", List.of());
    return new Part(
        pods.stream()
            .map(
                pod ->
                    Eviction.passing(pod, Optional.empty())
                        .held(Eviction.Outcome.UNKNOWN, obstacle))
            .toList(),
        List.of(),
        List.of());
  }

  private List<String> unschedulableUnder(JsonNode budget) {
    return rescheduling
        .unschedulable(surroundings.pods(Api.namespaceOf(budget), budget.at("/spec/selector")))
        .map(Api::nameOf)
        .toList();
  }

  /**
   * The chart selects namespaces by their names. Whoever may not see the webhooks gets no warning.
   */
  private List<String> unguarded(List<Eviction> evictions) {
    Optional<List<JsonNode>> selectors =
        Api.ifAllowed(
            () ->
                api.listEverywhere(ResourceTypes.VALIDATING_WEBHOOKS, Map.of()).stream()
                    .flatMap(
                        each -> Patches.named(each.path("webhooks"), EVICTION_WEBHOOK).stream())
                    .map(webhook -> webhook.path("namespaceSelector"))
                    .toList());
    return evictions.stream()
        .filter(each -> !each.component().isEmpty())
        .map(Eviction::namespace)
        .distinct()
        .filter(
            name ->
                selectors
                    .filter(all -> all.stream().noneMatch(each -> selects(each, name)))
                    .isPresent())
        .sorted()
        .toList();
  }

  private static boolean selects(JsonNode selector, String name) {
    ObjectNode namespace = JsonNodeFactory.instance.objectNode();
    namespace.withObject("/metadata/labels").put("kubernetes.io/metadata.name", name);
    return Selectors.matches(selector, namespace);
  }
}
