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
import io.kbguard.cluster.plan.RequestPlans;
import io.kbguard.cluster.status.EngineProber;
import io.kbguard.cluster.status.EnsembleObserver;
import io.kbguard.cluster.status.Observation;
import io.kbguard.cluster.status.PodRoute;
import io.kbguard.cluster.status.PortForwards;
import io.kbguard.rules.model.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Tells {@code check} and the audit how a Cluster's ensembles are, and what the guards would say.
 */
public final class ClusterInspector {
  private final EnsembleReader ensembles;
  private final OpsRequestReader requests;
  private final EnsembleObserver observer;
  private final Consumer<Observation> keep;

  ClusterInspector(
      Api api, EnsembleReader ensembles, EnsembleObserver observer, Consumer<Observation> keep) {
    this.ensembles = ensembles;
    requests = new OpsRequestReader(api, ensembles);
    this.observer = observer;
    this.keep = keep;
  }

  /**
   * Returns an inspector for a command. It writes nothing.
   *
   * @param forward whether to reach the pods through the API server
   */
  public static ClusterInspector readOnly(
      Api api, StoredAddons stored, Optional<Target> target, Duration probeTime, boolean forward) {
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

  /** Returns how each running Component of a Cluster is. */
  public List<Observation> observe(String namespace, String cluster) throws InterruptedException {
    List<Observation> observations =
        observer.observe(running(namespace, cluster), each -> List.of());
    observations.forEach(keep);
    return observations;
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
    return Assessment.of(disruption, observer.observe(shown, disruption::plansFor));
  }

  private List<Ensemble> running(String namespace, String cluster) {
    return ensembles.of(namespace, cluster).stream().filter(each -> !each.isEnding()).toList();
  }
}
