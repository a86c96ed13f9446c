package io.kbguard.cluster;

import io.kbguard.cluster.inject.DefinitionAdmission;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.inject.Injector;
import io.kbguard.cluster.inject.Manifests;
import io.kbguard.cluster.inject.Marks;
import io.kbguard.cluster.inject.VersionImages;
import io.kbguard.cluster.validate.AddonCache;
import io.kbguard.cluster.validate.HelmReleases;
import io.kbguard.cluster.validate.Validation;
import io.kbguard.cluster.workload.PermitKeeper;
import io.kbguard.cluster.workload.Permits;
import io.kbguard.cluster.workload.PodAdmission;
import io.kbguard.cluster.workload.StrandedLearners;
import io.kbguard.cluster.workload.WorkloadAdmission;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** All that a server does in a cluster, wired to one API server. */
public final class Services implements AutoCloseable {
  private final Api api;
  private final AddonCache cache;
  private final Upkeep upkeep;
  private final Admission validation;
  private final Admission mutation;

  /** Starts to fill the caches and to do the chores, without waiting for either. */
  public Services(Settings settings, InjectionSettings injection) {
    api = new Api(settings.kubeconfig());
    cache = new AddonCache(api);
    Manifests manifests = new Manifests(injection);
    // An object that cannot be injected is refused by its own request.
    validation =
        new Validation(
            cache,
            new HelmReleases(api.client()),
            settings,
            objects -> manifests.inject(objects, (object, refusal) -> {}));

    Injector injector = new Injector(injection);
    Permits permits = new Permits(api);
    VersionImages images = new VersionImages(api);
    mutation =
        new Mutation(
            Map.of(
                "ComponentDefinition", new DefinitionAdmission(injector, api),
                "ComponentVersion", images,
                "InstanceSet", new WorkloadAdmission(permits),
                "Pod", new PodAdmission(injector, permits)));
    Watched<JsonNode> workloads = api.watch(Api.WORKLOADS, Map.of(Marks.INJECTED, "true"));
    Watched<JsonNode> pods = api.watch(Api.PODS, Map.of(Marks.INJECTED, "true"));
    upkeep =
        new Upkeep(
            List.of(
                images,
                new PermitKeeper(api, permits, workloads, pods),
                new StrandedLearners(api, workloads, pods)));
  }

  public Admission validation() {
    return validation;
  }

  public Admission mutation() {
    return mutation;
  }

  /** Says why the server cannot answer yet, if it cannot. */
  public Optional<String> whyNotReady() {
    return cache.whyNotReady();
  }

  @Override
  public void close() {
    upkeep.close();
    cache.close();
    api.close();
  }
}
