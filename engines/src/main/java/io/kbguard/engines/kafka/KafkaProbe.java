package io.kbguard.engines.kafka;

import com.google.common.collect.Maps;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.protocol.ApiKeys;

/**
 * Asks each node who it is. The first that reaches the active controller is then asked for the
 * quorum, and the first such broker for the partitions: one that is cut off would tell old news.
 */
final class KafkaProbe {
  private final ProbeRun run;
  private final List<Endpoint> endpoints;
  private final Map<Endpoint, NodeReport> reports = new ConcurrentHashMap<>();
  private final AtomicReference<Optional<MetadataQuorum>> quorum =
      new AtomicReference<>(Optional.empty());
  private final AtomicReference<Optional<Partitions>> partitions =
      new AtomicReference<>(Optional.empty());
  private final AtomicBoolean quorumIsTaken = new AtomicBoolean();
  private final AtomicBoolean partitionsAreTaken = new AtomicBoolean();

  private KafkaProbe(ProbeRun run, List<Endpoint> endpoints) {
    this.run = run;
    this.endpoints = endpoints;
  }

  static Snapshot ask(ProbeRequest request) throws InterruptedException {
    KafkaConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      KafkaProbe probe = new KafkaProbe(run, request.members());
      request.members().forEach(each -> run.start(each, () -> probe.askNode(each)));
      run.awaitAll();
      return new KafkaClusterView(
              request.members(),
              Map.copyOf(Maps.filterKeys(probe.reports, each -> run.failure(each).isEmpty())),
              run::silence,
              Objects.requireNonNull(probe.quorum.get()),
              Objects.requireNonNull(probe.partitions.get()))
          .snapshot();
    }
  }

  private void askNode(Endpoint endpoint) throws IOException, InterruptedException {
    KafkaConnection node = new KafkaConnection(run, endpoint);
    NodeReport report = NodeReport.read(node, endpoint);
    reports.put(endpoint, report);
    if (node.versionOf(ApiKeys.DESCRIBE_QUORUM) < 0) {
      // Under ZooKeeper, one of the brokers is the controller.
      if (report.id().equals(Optional.of(report.controllerId()))) {
        partitions.set(Optional.of(Partitions.read(node)));
      }
      return;
    }
    Optional<MetadataQuorum> first = MetadataQuorum.read(node);
    if (first.isEmpty()) {
      return;
    }
    if (!report.isBroker()) {
      reports.put(endpoint, report.withId(first.get().leader()));
    }
    boolean follows = quorumIsTaken.compareAndSet(false, true);
    if (follows) {
      quorum.set(first);
    }
    if (report.isBroker() && partitionsAreTaken.compareAndSet(false, true)) {
      partitions.set(Optional.of(Partitions.read(node)));
    }
    MetadataQuorum latest = first.get();
    for (int round = 0; follows && awaitsVoter(latest, round) && run.pause(); round++) {
      latest = MetadataQuorum.read(node).map(latest::followedBy).orElse(latest);
      quorum.set(Optional.of(latest));
    }
  }

  private boolean allHaveReported() {
    return endpoints.stream()
        .allMatch(each -> reports.containsKey(each) || run.failure(each).isPresent());
  }

  /** A voter that has not answered may be dead, so it gets only a moment. */
  private boolean awaitsVoter(MetadataQuorum latest, int round) {
    return latest.offsets().keySet().stream()
        .filter(voter -> latest.lagOf(voter) > 0)
        .anyMatch(
            voter ->
                round < 2
                    || !allHaveReported()
                    || reports.values().stream()
                        .anyMatch(each -> each.id().orElse(voter).equals(voter)));
  }
}
