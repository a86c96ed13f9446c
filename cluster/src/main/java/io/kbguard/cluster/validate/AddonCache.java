package io.kbguard.cluster.validate;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.Upkeep;
import io.kbguard.cluster.Watched;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Catalog;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Watches the addon kinds that admission needs, from the moment that their CRDs exist. */
public final class AddonCache implements Stored, AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final Map<Kind, Watched<JsonNode>> crds = new EnumMap<>(Kind.class);
  private final Map<Kind, Watched<Resource>> objects = new EnumMap<>(Kind.class);
  private final Api api;
  private final Watched<JsonNode> managers;
  private final ConfigMapCache configMaps;
  private final Upkeep upkeep = new Upkeep();
  private final Derived<Map<Kind, JsonNode>> served;
  private final Derived<Checker> checker;
  private final Derived<Optional<Target>> target;
  private final Derived<List<Resource>> definitions;
  private final Derived<Catalog> catalog;

  public AddonCache(Api api) {
    this(api, List.of());
  }

  /** {@code extraRules} are a team's own. */
  public AddonCache(Api api, List<Rule> extraRules) {
    this.api = api;
    KubernetesClient client = api.client();
    for (Kind kind : KINDS) {
      crds.put(
          kind,
          new Watched<>(
              "the CRD of " + kind,
              client,
              () ->
                  client
                      .genericKubernetesResources(Api.CRDS)
                      .withField("metadata.name", kind.crdName()),
              Trimmed::crd));
      ResourceDefinitionContext context =
          Api.type(kind.group(), kind.version(), kind.toString(), false);
      objects.put(
          kind,
          new Watched<>(
              kind.plural(),
              client,
              () -> client.genericKubernetesResources(context),
              Trimmed::stored));
    }
    managers =
        new Watched<>(
            "the KubeBlocks Deployment",
            client,
            () ->
                client
                    .genericKubernetesResources(Api.type("apps", "v1", "Deployment", true))
                    .inAnyNamespace()
                    .withLabel("app.kubernetes.io/name", "kubeblocks"),
            json -> json);

    served = new Derived<>(List.copyOf(crds.values()), this::servedCrds);
    checker =
        new Derived<>(
            List.copyOf(crds.values()), () -> new Checker(Schemas.fromCrds(this::crd), extraRules));
    target =
        new Derived<>(
            List.of(managers, requireNonNull(crds.get(Kind.COMPONENT_DEFINITION))),
            () -> InstalledVersion.of(managers.items(), crd(Kind.COMPONENT_DEFINITION)));
    definitions =
        new Derived<>(
            List.copyOf(objects.values()),
            () -> objects.values().stream().flatMap(watched -> watched.items().stream()).toList());
    catalog = new Derived<>(List.copyOf(objects.values()), () -> new Catalog(definitions()));

    configMaps = new ConfigMapCache(api);
    upkeep.start(new KindWatches(), PAUSE);
    upkeep.start(configMaps, PAUSE);
  }

  /** Watches each kind while its CRD exists. */
  private final class KindWatches implements Upkeep.Chore {
    @Override
    public List<Watched<JsonNode>> watches() {
      return List.copyOf(crds.values());
    }

    @Override
    public void run() {
      managers.keepRunning();
      objects.forEach(
          (kind, watched) -> {
            if (crd(kind).isPresent()) {
              watched.keepRunning();
            } else {
              watched.close();
            }
          });
    }
  }

  private Optional<JsonNode> crd(Kind kind) {
    return Optional.ofNullable(served.get().get(kind));
  }

  private Map<Kind, JsonNode> servedCrds() {
    Map<Kind, JsonNode> found = new EnumMap<>(Kind.class);
    KINDS.forEach(kind -> find(kind).ifPresent(crd -> found.put(kind, crd)));
    return found;
  }

  private Optional<JsonNode> find(Kind kind) {
    return requireNonNull(crds.get(kind)).items().stream()
        .filter(AddonCache::isEstablished)
        .filter(
            crd ->
                crd.at("/spec/versions")
                    .valueStream()
                    .anyMatch(version -> version.path("name").asString("").equals(kind.version())))
        .findFirst();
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
  public Optional<String> whyNotReady() {
    List<Watched<?>> needed = new ArrayList<>(crds.values());
    served.get().keySet().forEach(kind -> needed.add(requireNonNull(objects.get(kind))));
    if (!managers.hasFailed()) {
      needed.add(managers);
    }
    return Lists.first(Lists.map(needed, Watched::whyNotSynced), Optional::isPresent)
        .flatMap(why -> why);
  }

  @Override
  public List<Resource> definitions() {
    return definitions.get();
  }

  @Override
  public Catalog catalog() {
    return catalog.get();
  }

  /** ConfigMaps are read on demand: a cluster has too many, and too large, to keep them all. */
  @Override
  public Optional<Resource> configMap(String namespace, String name) {
    return configMaps.read(namespace, name);
  }

  @Override
  public Optional<Resource> recentConfigMap(String namespace, String name) {
    return configMaps.get(namespace, name);
  }

  @Override
  public Rights rightsOf(Request request) {
    return Rights.of(request, api);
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
    return target.get();
  }

  @Override
  public void close() {
    upkeep.close();
    configMaps.close();
    managers.close();
    objects.values().forEach(Watched::close);
  }
}
