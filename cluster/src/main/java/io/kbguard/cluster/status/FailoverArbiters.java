package io.kbguard.cluster.status;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Where replicas take over through an election in another engine, none can while that is down. */
final class FailoverArbiters {
  private final EnsembleReader ensembles;
  private final EngineProber prober;

  FailoverArbiters(EnsembleReader ensembles, EngineProber prober) {
    this.ensembles = ensembles;
    this.prober = prober;
  }

  /** Returns the snapshot, in which no replica serves if its arbiter has no quorum. */
  Snapshot apply(Ensemble ensemble, Snapshot snapshot) throws InterruptedException {
    Optional<GuardedEngine.Arbiter> arbiter = ensemble.profile().guarded().arbiter();
    if (arbiter.isEmpty()) {
      return snapshot;
    }
    for (Ensemble other : running(arbiter.get().engine(), ensemble)) {
      if (!isLed(other, other.cluster().equals(ensemble.cluster()))) {
        String detail =
            "it cannot take over while the %s %s has no quorum"
                .formatted(arbiter.get().name(), other.name());
        return snapshot.map(
            member ->
                member.serves() && !member.leads()
                    ? member.with(MemberStatus.State.NOT_SERVING, detail)
                    : member);
      }
    }
    return snapshot;
  }

  /**
   * Returns the ensembles of an engine in a Component's Cluster, and in those that it refers to.
   */
  private List<Ensemble> running(String engine, Ensemble ensemble) {
    Stream<String> referred =
        ensemble
            .owner()
            .at("/spec/serviceRefs")
            .valueStream()
            .filter(
                ref ->
                    List.of("", ensemble.namespace()).contains(ref.path("namespace").asString("")))
            .map(
                ref ->
                    ref.at("/clusterServiceSelector/cluster")
                        .asString(ref.path("cluster").asString("")));
    return Stream.concat(Stream.of(ensemble.cluster()), referred)
        .distinct()
        .flatMap(cluster -> ensembles.of(ensemble.namespace(), cluster).stream())
        .filter(each -> each.profile().engine().id().equals(engine))
        .toList();
  }

  /** Another Cluster's pods are never dialled, so they are judged from their readiness. */
  private boolean isLed(Ensemble arbiter, boolean mayDial) throws InterruptedException {
    Snapshot presumed = ReadinessSnapshot.of(arbiter, Set.of(), "it was not asked");
    try {
      Snapshot snapshot = mayDial ? prober.ask(List.of(arbiter), each -> List.of()) : presumed;
      return !arbiter.isStopped() && (snapshot.answered() ? snapshot : presumed).isLed();
    } catch (IOException e) {
      return presumed.isLed();
    }
  }
}
