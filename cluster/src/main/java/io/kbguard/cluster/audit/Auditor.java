package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.addon.TrimmedObjects;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Checks a cluster's stored definitions and running ensembles. It writes nothing by itself. */
public final class Auditor {
  private static final Duration SECOND_LOOK = Duration.ofSeconds(10);
  private static final Duration LONGEST_CHECK = Duration.ofMinutes(1);
  private static final Comparator<AuditItem> ORDER =
      Comparator.comparing((AuditItem item) -> item.subject().namespace().isEmpty())
          .thenComparing(item -> item.subject().namespace())
          .thenComparing(item -> item.subject().name())
          .thenComparing(item -> item.subject().kind())
          .thenComparing(AuditItem::level);

  private final Api api;
  private final StoredAddons stored;
  private final ClusterInspector inspector;
  private final Settings settings;
  private final InjectionSettings injection;

  public Auditor(
      Api api,
      StoredAddons stored,
      ClusterInspector inspector,
      Settings settings,
      InjectionSettings injection) {
    this.api = api;
    this.stored = stored;
    this.inspector = inspector;
    this.settings = settings;
    this.injection = injection;
  }

  /**
   * Audits one namespace and the definitions that it uses, or else everything.
   *
   * @param waiting hears how many Clusters get a second look, before the pause that precedes it
   * @return nothing if the API of KubeBlocks 1.0 and later is not installed
   * @throws KubernetesClientException if the Clusters, Components or InstanceSets cannot be listed,
   *     or if the API server stops answering
   */
  public Optional<AuditReport> run(
      Optional<String> namespace, Duration graceTime, IntConsumer waiting)
      throws IOException, InterruptedException {
    ClusterList clusters;
    try {
      clusters = new ClusterList(api, inspector, namespace);
    } catch (KubernetesClientException e) {
      if (ApiFailure.isNotFound(e)) {
        return Optional.empty();
      }
      throw e;
    }
    GracePeriod grace = new GracePeriod(Instant.now(), graceTime);
    Optional<Set<String>> used = namespace.map(name -> clusters.definitions());
    DefinitionAudit definitions = new DefinitionAudit(stored, settings, injection, grace, used);
    definitions.judge();
    api.each(
        ResourceTypes.CLUSTERS,
        namespace,
        cluster -> definitions.judgeCluster(TrimmedObjects.written(cluster)));
    Duration limit = LONGEST_CHECK.plus(settings.guards().probeTime().multipliedBy(2));
    List<AuditItem> running =
        new ClusterAudits(entry -> audit(entry, graceTime), limit, api::requireAnswer)
            .confirmed(clusters.entries(), grace.atMost(SECOND_LOOK).length(), waiting);
    return Optional.of(
        new AuditReport(
            Stream.concat(running.stream(), definitions.items().stream())
                .distinct()
                .sorted(ORDER)
                .toList(),
            definitions.judged(),
            definitions.waived(),
            clusters.componentCount(),
            clusters.ensembleCount()));
  }

  private List<AuditItem> audit(ClusterList.Entry entry, Duration graceTime)
      throws IOException, InterruptedException {
    boolean guarded = settings.guards().modeIn(entry.cluster().namespace()) == Mode.ENFORCE;
    return new ClusterAudit(api, inspector, guarded, new GracePeriod(Instant.now(), graceTime))
        .items(entry);
  }
}
