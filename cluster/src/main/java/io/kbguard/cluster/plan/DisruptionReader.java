package io.kbguard.cluster.plan;

import com.google.common.base.Suppliers;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.EnsembleReader;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Turns an admission request into plans, with the reader for its kind of object. */
public final class DisruptionReader {
  private final ManagerAccounts managers;
  private final OpsRequestReader requests;
  private final ClusterUpdateReader clusters;
  private final WorkloadUpdateReader workloads;
  private final PodRequestReader pods;
  private final OperatorResizeReader operators;

  public DisruptionReader(
      Api api, EnsembleReader ensembles, ManagerAccounts managers, Duration probeTime) {
    this.managers = managers;
    requests = new OpsRequestReader(api, ensembles);
    clusters = new ClusterUpdateReader(api, ensembles);
    workloads = new WorkloadUpdateReader(api, ensembles);
    pods = new PodRequestReader(api, ensembles);
    operators = new OperatorResizeReader(ensembles, probeTime);
  }

  /** Returns nothing for a request that no guard is concerned with. */
  public Optional<Disruption> read(AdmissionRequest request) throws InterruptedException {
    boolean updates = request.operation().equals("UPDATE");
    boolean writes = updates || request.operation().equals("CREATE");
    Supplier<Boolean> byManager = Suppliers.memoize(() -> managers.isBehind(request));
    return switch (request.resource()) {
      case "opsrequests", "opsrequests/status", "rollouts" ->
          writes ? requests.read(request) : Optional.empty();
      case "clusters" -> updates ? clusters.update(request, byManager::get) : Optional.empty();
      case "components", "instancesets", "instancesets/scale" ->
          updates && (!request.subResource().isEmpty() || !byManager.get())
              ? workloads.update(request)
              : Optional.empty();
      case "pods/eviction" -> pods.eviction(request);
      case "pods" -> {
        if (managers.rollsPods(request.user())) {
          // The manager only copies annotations from a spec, whose author is unknown here.
          yield PodRequestReader.restarts(request, "") ? pods.step(request) : Optional.empty();
        }
        yield writes ? pods.annotation(request) : Optional.empty();
      }
      default -> updates ? operators.read(request) : Optional.empty();
    };
  }
}
