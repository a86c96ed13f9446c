package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.guard.Inspector;
import io.kbguard.cluster.inject.InjectionSettings;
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
  private static final Duration LONGEST_VISIT = Duration.ofMinutes(1);
  private static final Comparator<Item> ORDER =
      Comparator.comparing((Item item) -> item.subject().namespace().isEmpty())
          .thenComparing(item -> item.subject().namespace())
          .thenComparing(item -> item.subject().name())
          .thenComparing(item -> item.subject().kind())
          .thenComparing(Item::level);

  private final Api api;
  private final StoredAddons stored;
  private final Inspector inspector;
  private final Settings settings;
  private final InjectionSettings injection;

  public Auditor(
      Api api,
      StoredAddons stored,
      Inspector inspector,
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
  public Optional<AuditReport> run(Optional<String> namespace, Duration grace, IntConsumer waiting)
      throws IOException, InterruptedException {
    Census census;
    try {
      census = new Census(api, inspector, namespace);
    } catch (KubernetesClientException e) {
      if (ApiFailure.isNotFound(e)) {
        return Optional.empty();
      }
      throw e;
    }
    Patience patience = new Patience(Instant.now(), grace);
    Optional<Set<String>> used = namespace.map(name -> census.definitions());
    Definitions definitions = new Definitions(stored, settings, injection, patience, used);
    definitions.judge();
    Duration limit = LONGEST_VISIT.plus(settings.guards().probeTime().multipliedBy(2));
    List<Item> running =
        new Rounds(stop -> visit(stop, grace), limit, api::requireAnswer)
            .confirmed(census.stops(), patience.atMost(SECOND_LOOK).grace(), waiting);
    return Optional.of(
        new AuditReport(
            Stream.concat(running.stream(), definitions.items().stream())
                .distinct()
                .sorted(ORDER)
                .toList(),
            definitions.judged(),
            definitions.waived(),
            census.componentCount(),
            census.ensembleCount()));
  }

  private List<Item> visit(Census.Stop stop, Duration grace)
      throws IOException, InterruptedException {
    boolean guarded = settings.guards().modeIn(stop.cluster().namespace()) == Mode.ENFORCE;
    return new Visit(api, inspector, guarded, new Patience(Instant.now(), grace)).items(stop);
  }
}
