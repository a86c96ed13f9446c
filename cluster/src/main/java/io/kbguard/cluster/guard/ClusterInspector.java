package io.kbguard.cluster.guard;

import io.kbguard.cluster.Meters;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.DefinitionProfiles;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.lease.LedgerStore;
import io.kbguard.cluster.plan.Disruption;
import io.kbguard.cluster.plan.OpsRequestReader;
import io.kbguard.cluster.plan.PodRequestReader;
import io.kbguard.cluster.plan.ProposedRequests;
import io.kbguard.cluster.plan.RequestPlans;
import io.kbguard.cluster.status.EngineProber;
import io.kbguard.cluster.status.EnsembleObserver;
import io.kbguard.cluster.status.Observation;
import io.kbguard.cluster.status.PodRoute;
import io.kbguard.cluster.status.PortForwards;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Verdict;
import io.kbguard.rules.model.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Tells {@code check} and the audit how a Cluster's ensembles are, and what the guards would say.
 */
public final class ClusterInspector {
  private final EnsembleReader ensembles;
  private final OpsRequestReader requests;
  private final PodRequestReader pods;
  private final EnsembleObserver observer;
  private final Consumer<Observation> keep;

  ClusterInspector(
      Api api, EnsembleReader ensembles, EnsembleObserver observer, Consumer<Observation> keep) {
    this.ensembles = ensembles;
    requests = new OpsRequestReader(api, ensembles);
    pods = new PodRequestReader(api, ensembles);
    this.observer = observer;
    this.keep = keep;
  }

  /**
   * Returns an inspector for a command. It writes nothing.
   *
   * @param forward whether to reach the pods through the API server
   */
  public static ClusterInspector readOnly(
      Api api,
      StoredAddons stored,
      Optional<Target> target,
      Supplier<Duration> probeTime,
      boolean forward) {
    EnsembleReader ensembles = new EnsembleReader(api, new DefinitionProfiles(api, stored, target));
    Supplier<PodRoute> route = () -> forward ? new PortForwards(api) : PodRoute.DIRECT;
    LedgerStore ledgers = new LedgerStore(api);
    EnsembleObserver observer =
        new EnsembleObserver(
            ensembles,
            new EngineProber(api, ensembles, route, probeTime),
            each -> Api.ifAllowed(() -> ledgers.read(each)).orElse(LedgerStore.StoredLedger.NONE),
            Meters.NONE);
    return new ClusterInspector(api, ensembles, observer, observation -> {});
  }

  public DefinitionProfiles profiles() {
    return ensembles.profiles();
  }

  public EnsembleReader ensembles() {
    return ensembles;
  }

  /** Returns how some ensembles of one Cluster are. */
  public List<Observation> observe(List<Ensemble> some) throws InterruptedException {
    return observe(some, each -> List.of());
  }

  /** The same, with all that the probes must ask for some plans. */
  public List<Observation> observe(List<Ensemble> some, Function<Ensemble, List<Plan>> plans)
      throws InterruptedException {
    return observer.observe(some, plans);
  }

  /** Returns how each running Component of a Cluster is. */
  public List<Observation> observe(String namespace, String cluster) throws InterruptedException {
    List<Observation> observations = observe(running(namespace, cluster));
    observations.forEach(keep);
    return observations;
  }

  /** Reads a pod's eviction as the guards do. Returns nothing if they would not judge it. */
  public Optional<Disruption> eviction(JsonNode pod) {
    return pods.eviction(pod);
  }

  /**
   * Judges a plan that a person has described, as the guards would judge the request for it.
   *
   * @param meant the ensembles, all of one Cluster, among whose pods are the plan's members
   */
  public Assessment assess(Plan plan, List<Ensemble> meant, Optional<JsonNode> cluster)
      throws IOException, InterruptedException {
    if (plan.kind() == Plan.Kind.EVICTION) {
      String pod = plan.down().iterator().next();
      List<Ensemble> own = meant.stream().filter(each -> each.names().contains(pod)).toList();
      Optional<Disruption> eviction = eviction(own.get(0).pod(pod));
      return eviction.isPresent()
          ? assess(eviction.get(), eviction.get().ensembles())
          : new Assessment(observe(own), Verdict.SAFE, Set.of());
    }
    JsonNode stored =
        cluster.orElseThrow(
            () -> new IOException("only an eviction can be judged without a KubeBlocks Cluster"));
    if (plan.kind() == Plan.Kind.SHARD_REMOVAL) {
      Disruption removal = ProposedRequests.shardRemoval(plan, stored, meant);
      return assess(removal, removal.concerned());
    }
    return assess(stored, ProposedRequests.of(plan, meant));
  }

  private Assessment assess(Disruption disruption, List<Ensemble> shown)
      throws InterruptedException {
    return Assessment.of(disruption, observe(shown, disruption::plansFor));
  }

  /** Judges an OpsRequest or a Rollout, as the guards would now. An override does not count. */
  public Assessment assess(JsonNode cluster, JsonNode request)
      throws IOException, InterruptedException {
    Disruption disruption = requests.read(request, Optional.of(cluster), Disruption.Moment.STORED);
    List<Ensemble> concerned =
        disruption.concerned().stream().filter(each -> !each.isDeleting()).toList();
    if (RequestPlans.hasPlans(request) && concerned.isEmpty()) {
      throw new IOException(
          "the request names no running component of the Cluster " + Api.nameOf(cluster));
    }
    List<Ensemble> shown =
        concerned.isEmpty() ? running(Api.namespaceOf(cluster), Api.nameOf(cluster)) : concerned;
    return assess(disruption, shown);
  }

  private List<Ensemble> running(String namespace, String cluster) {
    return ensembles.of(namespace, cluster).stream().filter(each -> !each.isEnding()).toList();
  }
}
