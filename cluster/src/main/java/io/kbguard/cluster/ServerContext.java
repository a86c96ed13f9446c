package io.kbguard.cluster;

import io.kbguard.cluster.addon.WatchedAddons;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.MutationByKind;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Controller;
import io.kbguard.cluster.api.LeaderElection;
import io.kbguard.cluster.api.Reconciler;
import io.kbguard.cluster.audit.Auditor;
import io.kbguard.cluster.audit.PeriodicAudit;
import io.kbguard.cluster.guard.Guard;
import io.kbguard.cluster.inject.DefinitionAdmission;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.inject.Injector;
import io.kbguard.cluster.inject.ManifestInjector;
import io.kbguard.cluster.inject.VersionImages;
import io.kbguard.cluster.status.WorkloadAccess;
import io.kbguard.cluster.validate.HelmReleases;
import io.kbguard.cluster.validate.Validation;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.PermitIssuer;
import io.kbguard.cluster.workload.PermitReconciler;
import io.kbguard.cluster.workload.PodAdmission;
import io.kbguard.cluster.workload.WorkloadAdmission;
import io.kbguard.cluster.workload.WorkloadEngine;
import io.kbguard.rules.model.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** All that a server does in a cluster, wired to one API server. */
public final class ServerContext implements AutoCloseable {
  private final Api api;
  private final WatchedAddons cache;
  private final LeaderElection election;
  private final List<Controller> controllers = new CopyOnWriteArrayList<>();
  private final Admission validation;
  private final Admission mutation;
  private final Guard guard;

  /** Starts to fill the caches and to reconcile, without waiting for either. */
  public ServerContext(
      Settings settings,
      InjectionSettings injection,
      Meters meters,
      Optional<Installation> installation) {
    api = new Api(settings.kubeconfig());
    election = new LeaderElection(api, installation);
    cache = new WatchedAddons(api, settings.extraRules());
    ManifestInjector manifests = new ManifestInjector(injection);
    // An object that cannot be injected is refused by its own request.
    UnaryOperator<List<Resource>> injected =
        objects -> manifests.inject(objects, (object, refusal) -> {});
    validation = new Validation(cache, new HelmReleases(api.client()), settings, injected);

    guard = new Guard(api, cache, settings, meters);

    Injector injector = new Injector(injection);
    PermitIssuer permits = new PermitIssuer(api);
    VersionImages images = new VersionImages(api);
    mutation =
        new MutationByKind(
            Map.of(
                "ComponentDefinition", new DefinitionAdmission(injector, api),
                "ComponentVersion", images,
                "InstanceSet", new WorkloadAdmission(permits),
                "Pod", new PodAdmission(api, injector, permits)));
    InjectedWorkloads workloads =
        InjectedWorkloads.watch(api, new WorkloadAccess(api, guard.inspector().profiles()));
    start(images);
    start(new PermitReconciler(workloads, permits));
    WorkloadEngine.ALL.all().forEach(engine -> engine.reconcilers(workloads).forEach(this::start));
    start(
        new PeriodicAudit(
            api,
            new Auditor(api, cache, guard.inspector(), settings, injection),
            settings.audit(),
            () -> election.isLeader() && cache.whyNotReady().isEmpty()));
  }

  /** Runs a reconciler until this is closed. */
  public void start(Reconciler reconciler) {
    controllers.add(new Controller(reconciler));
  }

  public Api api() {
    return api;
  }

  public boolean isLeader() {
    return election.isLeader();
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
    controllers.forEach(Controller::close);
    guard.close();
    election.close();
    api.close();
  }
}
