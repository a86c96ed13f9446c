package io.kbguard.cluster.addon;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.ReadAccess;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.shell.interpreter.TraceCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Watches the addon kinds that admission needs, each for as long as its CRD exists. */
public final class WatchedAddons implements StoredAddons {
  private static final List<ResourceKind> JUDGED =
      Stream.of(ResourceKind.values()).filter(ResourceKind::isJudgedAtAdmission).toList();

  private final Api api;
  private final List<Rule> extraRules;
  private final Map<ResourceKind, Informer<JsonNode>> crds;
  private final Map<ResourceKind, Informer<Resource>> objects = new ConcurrentSkipListMap<>();
  private final Informer<JsonNode> managers;
  private final ConfigMapCache configMaps;
  private final TraceCache traces = new TraceCache();
  // These take long to build, so each is built at its first use after a change.
  private volatile Supplier<Checker> checker = Suppliers.memoize(this::buildChecker);
  private volatile Supplier<ResourceIndex> catalog = Suppliers.memoize(this::buildCatalog);

  /** Starts its informers, without waiting for them. {@code extraRules} are a team's own. */
  public WatchedAddons(Api api, List<Rule> extraRules) {
    this.api = api;
    configMaps = new ConfigMapCache(api);
    this.extraRules = extraRules;
    managers =
        api.watch(
            "the KubeBlocks Deployment",
            Api.DEPLOYMENTS,
            InstalledVersion.MANAGER_LABEL,
            json -> json);
    crds =
        Maps.toMap(JUDGED, kind -> api.watchOne(Api.CRDS, "", kind.crdName(), TrimmedObjects::crd));
    crds.forEach(
        (kind, informer) -> {
          informer.onChange(crd -> crdChanged(kind));
          crdChanged(kind);
        });
  }

  private synchronized void crdChanged(ResourceKind kind) {
    if (crd(kind).isEmpty()) {
      Optional.ofNullable(objects.remove(kind)).ifPresent(Informer::close);
    } else if (KINDS.contains(kind) && !objects.containsKey(kind)) {
      Informer<Resource> informer = api.watch(Api.type(kind), Map.of(), TrimmedObjects::stored);
      informer.onChange(object -> objectsChanged());
      objects.put(kind, informer);
    }
    checker = Suppliers.memoize(this::buildChecker);
    objectsChanged();
  }

  private void objectsChanged() {
    catalog = Suppliers.memoize(this::buildCatalog);
  }

  private Checker buildChecker() {
    Map<ResourceKind, Optional<JsonNode>> served = Maps.toMap(JUDGED, this::crd);
    return new Checker(
        Schemas.fromCrds(kind -> served.getOrDefault(kind, Optional.empty())), extraRules, traces);
  }

  private ResourceIndex buildCatalog() {
    return new ResourceIndex(definitions());
  }

  private Optional<JsonNode> crd(ResourceKind kind) {
    return Optional.ofNullable(crds.get(kind))
        .flatMap(informer -> informer.get(kind.crdName()))
        .filter(WatchedAddons::isEstablished)
        .filter(
            crd ->
                crd.at("/spec/versions")
                    .valueStream()
                    .anyMatch(version -> version.path("name").asString("").equals(kind.version())));
  }

  private static boolean isEstablished(JsonNode crd) {
    return crd.at("/status/conditions")
        .valueStream()
        .anyMatch(
            each ->
                each.path("type").asString("").equals("Established")
                    && each.path("status").asString("").equals("True"));
  }

  /** The manager's Deployment is not among the needs: without it, the CRD tells the line. */
  public synchronized Optional<String> whyNotReady() {
    List<Informer<?>> needed = new ArrayList<>(crds.values());
    Set<ResourceKind> unreadable = unreadable().keySet();
    needed.addAll(Maps.filterKeys(objects, kind -> !unreadable.contains(kind)).values());
    if (!managers.hasFailed()) {
      needed.add(managers);
    }
    return needed.stream().flatMap(informer -> informer.whyNotSynced().stream()).findFirst();
  }

  @Override
  public List<Resource> definitions() {
    return objects.values().stream().flatMap(informer -> informer.items().stream()).toList();
  }

  @Override
  public ResourceIndex catalog() {
    return catalog.get();
  }

  /** ConfigMaps are read on demand: a cluster has too many, and too large, to keep them all. */
  @Override
  public Optional<Resource> configMap(String namespace, String name) {
    return configMaps.read(namespace, name);
  }

  @Override
  public Optional<Resource> cluster(String namespace, String name) {
    return api.get(ResourceTypes.CLUSTERS, namespace, name).map(TrimmedObjects::written);
  }

  @Override
  public Map<ResourceKind, String> unreadable() {
    List<ResourceKind> kinds =
        objects.entrySet().stream()
            .filter(
                each ->
                    !ESSENTIAL_KINDS.contains(each.getKey())
                        && each.getValue().hasFailed()
                        && each.getValue().whyNotSynced().isPresent())
            .map(Map.Entry::getKey)
            .toList();
    return Maps.toMap(kinds, kind -> crd(kind).map(Api::uidOf).orElse(""));
  }

  @Override
  public ReadAccess accessOf(AdmissionRequest request) {
    return ReadAccess.of(request, api);
  }

  @Override
  public boolean isPrivileged() {
    return true;
  }

  @Override
  public Checker checker() {
    return checker.get();
  }

  @Override
  public Optional<Target> target() {
    return InstalledVersion.of(managers.items(), crd(ResourceKind.COMPONENT_DEFINITION));
  }
}
