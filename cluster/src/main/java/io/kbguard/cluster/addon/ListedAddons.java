package io.kbguard.cluster.addon;

import com.google.common.base.Suppliers;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.JsonTrees;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a server's caches would hold, read once, for a command that keeps no watches. Where the user
 * may not read CRDs or Deployments, it goes by the shipped schemas, as lint does.
 */
public final class ListedAddons implements StoredAddons {
  private final Api api;
  private final List<Resource> definitions = new ArrayList<>();
  private final Map<ResourceKind, Optional<JsonNode>> crds = new ConcurrentHashMap<>();
  private final Map<List<String>, Optional<Resource>> configMaps = new ConcurrentHashMap<>();
  private final Map<ResourceKind, String> unreadable = new EnumMap<>(ResourceKind.class);
  private final Supplier<Checker> checker;
  private final Supplier<ResourceIndex> catalog =
      Suppliers.memoize(() -> new ResourceIndex(definitions));
  private final Supplier<Optional<Target>> target = Suppliers.memoize(this::readTarget);

  public ListedAddons(Api api) {
    this(api, List.of());
  }

  /** {@code extraRules} are a team's own. */
  public ListedAddons(Api api, List<Rule> extraRules) {
    this.api = api;
    checker = Suppliers.memoize(() -> new Checker(readSchemas(), extraRules));
    for (ResourceKind kind : KINDS) {
      try {
        api.each(
            Api.type(kind),
            Optional.empty(),
            json -> definitions.add(new Resource(JsonTrees.toNode(json))));
      } catch (KubernetesClientException e) {
        // A role may grant only the essential kinds, and not every KubeBlocks has every kind.
        if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN && !ESSENTIAL_KINDS.contains(kind)) {
          unreadable.put(kind, "");
        } else if (!ApiFailure.isNotFound(e)) {
          throw e;
        }
      }
    }
  }

  private Optional<JsonNode> crd(ResourceKind kind) {
    return crds.computeIfAbsent(
        kind,
        key -> Api.ifAllowed(() -> api.get(Api.CRDS, "", kind.crdName())).flatMap(crd -> crd));
  }

  private Schemas readSchemas() {
    Map<ResourceKind, JsonNode> found = new EnumMap<>(ResourceKind.class);
    Stream.concat(
            Stream.of(ResourceKind.COMPONENT_DEFINITION),
            definitions.stream().flatMap(each -> each.kind().stream()))
        .forEach(kind -> crd(kind).ifPresent(crd -> found.put(kind, crd)));
    return found.isEmpty()
        ? Schemas.shipped()
        : Schemas.fromCrds(kind -> Optional.ofNullable(found.get(kind)));
  }

  /** The CRD is a megabyte long, so it is read only if the manager's Deployment tells nothing. */
  private Optional<Target> readTarget() {
    return Api.ifAllowed(() -> api.listEverywhere(Api.DEPLOYMENTS, InstalledVersion.MANAGER_LABEL))
        .flatMap(deployments -> InstalledVersion.of(deployments, Optional.empty()))
        .or(() -> InstalledVersion.of(List.of(), crd(ResourceKind.COMPONENT_DEFINITION)));
  }

  @Override
  public List<Resource> definitions() {
    return definitions;
  }

  @Override
  public Optional<Resource> configMap(String namespace, String name) {
    return configMaps.computeIfAbsent(
        List.of(namespace, name), key -> api.configMap(namespace, name));
  }

  @Override
  public Map<ResourceKind, String> unreadable() {
    return unreadable;
  }

  @Override
  public ResourceIndex catalog() {
    return catalog.get();
  }

  @Override
  public Checker checker() {
    return checker.get();
  }

  @Override
  public Optional<Target> target() {
    return target.get();
  }
}
