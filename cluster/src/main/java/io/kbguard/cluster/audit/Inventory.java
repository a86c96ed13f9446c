package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.guard.Listed;
import io.kbguard.cluster.validate.InstalledVersion;
import io.kbguard.cluster.validate.Stored;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What a server's caches would hold, read once, for an audit that runs as a command. */
public final class Inventory implements Stored {

  private static final ResourceDefinitionContext DEPLOYMENTS =
      Api.type("apps", "v1", "Deployment", true);

  private final Listed listed;
  private final Checker checker;
  private final Optional<Target> target;
  private final Map<List<String>, Optional<Resource>> configMaps = new ConcurrentHashMap<>();

  /**
   * Where the user may not read CRDs or Deployments, it goes by the shipped schemas, as lint does.
   */
  public Inventory(Api api, List<Rule> extraRules) {
    listed = new Listed(api);
    Map<Kind, JsonNode> crds = new EnumMap<>(Kind.class);
    Stream.concat(
            Stream.of(Kind.COMPONENT_DEFINITION),
            listed.definitions().stream().flatMap(each -> each.kind().stream()))
        .distinct()
        .forEach(
            kind ->
                Api.ifAllowed(() -> api.get(Api.CRDS, "", kind.crdName()))
                    .flatMap(crd -> crd)
                    .ifPresent(crd -> crds.put(kind, crd)));
    checker =
        new Checker(
            crds.isEmpty()
                ? Schemas.shipped()
                : Schemas.fromCrds(kind -> Optional.ofNullable(crds.get(kind))),
            extraRules);
    Map<String, String> manager = Map.of("app.kubernetes.io/name", "kubeblocks");
    target =
        InstalledVersion.of(
            Api.ifAllowed(() -> api.listEverywhere(DEPLOYMENTS, manager)).orElse(List.of()),
            Optional.ofNullable(crds.get(Kind.COMPONENT_DEFINITION)));
  }

  @Override
  public List<Resource> definitions() {
    return listed.definitions();
  }

  @Override
  public Optional<Resource> configMap(String namespace, String name) {
    return configMaps.computeIfAbsent(
        List.of(namespace, name), key -> listed.configMap(namespace, name));
  }

  @Override
  public Checker checker() {
    return checker;
  }

  @Override
  public Optional<Target> target() {
    return target;
  }
}
