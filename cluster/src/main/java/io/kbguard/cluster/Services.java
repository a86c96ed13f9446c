package io.kbguard.cluster;

import io.kbguard.cluster.audit.AuditChore;
import io.kbguard.cluster.audit.Auditor;
import io.kbguard.cluster.certs.CertificateKeeper;
import io.kbguard.cluster.guard.Guard;
import io.kbguard.cluster.inject.DefinitionAdmission;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.inject.Injector;
import io.kbguard.cluster.inject.Manifests;
import io.kbguard.cluster.inject.VersionImages;
import io.kbguard.cluster.validate.AddonCache;
import io.kbguard.cluster.validate.HelmReleases;
import io.kbguard.cluster.validate.Validation;
import io.kbguard.cluster.workload.Outlines;
import io.kbguard.cluster.workload.PermitKeeper;
import io.kbguard.cluster.workload.Permits;
import io.kbguard.cluster.workload.PodAdmission;
import io.kbguard.cluster.workload.StrandedLearners;
import io.kbguard.cluster.workload.WorkloadAdmission;
import io.kbguard.rules.model.Resource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** All that a server does in a cluster, wired to one API server. */
public final class Services implements AutoCloseable {
  private final Api api;
  private final AddonCache cache;
  private final Leadership leadership;
  private final Upkeep upkeep = new Upkeep();
  private final Admission validation;
  private final Admission mutation;
  private final Guard guard;

  /** Starts to fill the caches and to do the chores, without waiting for either. */
  public Services(
      Settings settings,
      InjectionSettings injection,
      Meters meters,
      Optional<Installation> installation) {
    api = new Api(settings.kubeconfig());
    leadership = new Leadership(api, installation);
    cache = new AddonCache(api, settings.extraRules());
    Manifests manifests = new Manifests(injection);
    // An object that cannot be injected is refused by its own request.
    UnaryOperator<List<Resource>> injected =
        objects -> manifests.inject(objects, (object, refusal) -> {});
    validation = new Validation(cache, new HelmReleases(api.client()), settings, injected);

    guard = new Guard(api, cache, settings, meters);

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
    Watched<JsonNode> workloads = Outlines.ofWorkloads(api);
    Watched<JsonNode> pods = Outlines.ofPods(api);
    upkeep.start(guard.watches());
    upkeep.start(images);
    upkeep.start(new PermitKeeper(api, permits, workloads, pods));
    upkeep.start(new StrandedLearners(api, workloads, pods));
    upkeep.start(
        new AuditChore(
            api,
            new Auditor(api, cache, guard.inspector(), settings, injection),
            settings.audit(),
            () -> leadership.isLeader() && cache.whyNotReady().isEmpty()));
  }

  /**
   * Returns the chore, not yet started, that keeps the certificates which {@code server} serves.
   */
  public CertificateKeeper certificateKeeper(
      Installation installation, Duration overlap, CertificateKeeper.Server server) {
    return new CertificateKeeper(api, installation, overlap, server);
  }

  public void start(Upkeep.Chore chore) {
    upkeep.start(chore);
  }

  public Api api() {
    return api;
  }

  public boolean isLeader() {
    return leadership.isLeader();
  }

  public Admission validation() {
    return validation;
  }

  public Admission mutation() {
    return mutation;
  }

  public Admission guard() {
    return guard;
  }

  /** Says why the server cannot answer yet, if it cannot. */
  public Optional<String> whyNotReady() {
    return cache.whyNotReady();
  }

  @Override
  public void close() {
    upkeep.close();
    guard.close();
    leadership.close();
    cache.close();
    api.close();
  }
}
