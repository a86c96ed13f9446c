package io.kbguard.cluster.component;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kbguard.cluster.addon.AddonAssembler;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.waiver.AnnotatedWaiver;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads ComponentDefinitions as the static rules do, and keeps what it finds for a while. */
public final class DefinitionProfiles {
  // A definition's scripts can change without any object that is watched.
  private static final Duration KEPT = Duration.ofMinutes(5);

  private record Known(Resource definition, ResourceIndex catalog, DefinitionProfile profile) {}

  private final Api api;
  private final StoredAddons stored;
  private final AddonAssembler addons;
  private final Cache<String, Known> known =
      CacheBuilder.newBuilder().expireAfterWrite(KEPT).build();

  public DefinitionProfiles(Api api, StoredAddons stored, Optional<Target> chosenTarget) {
    this.api = api;
    this.stored = stored;
    addons = new AddonAssembler(stored, chosenTarget);
  }

  public DefinitionProfile of(String name) {
    Optional<Resource> found =
        stored.definitions().stream()
            .filter(each -> each.is(ResourceKind.COMPONENT_DEFINITION) && each.name().equals(name))
            .findFirst()
            .or(
                () ->
                    api.get(Api.DEFINITIONS, "", name)
                        .map(json -> new Resource(JsonTrees.toNode(json))));
    if (found.isEmpty()) {
      return DefinitionProfile.UNKNOWN;
    }
    ResourceIndex catalog = stored.catalog();
    Known last = known.getIfPresent(name);
    if (last == null || !last.definition().equals(found.get()) || !last.catalog().equals(catalog)) {
      DefinitionProfile profile = profile(addons.installed(found.get(), this::configMapIfAllowed));
      last = new Known(found.get(), catalog, profile);
      known.put(name, last);
    }
    return last.profile();
  }

  /**
   * Whether the definition has a join-deadlock error that is not waived, beside today's renderers.
   */
  public boolean deadlocks(DefinitionProfile profile) {
    return profile.definition().stream()
        .filter(known -> !known.hasJoinStep() && known.action("memberJoin").isPresent())
        .map(known -> addons.installed(known.resource(), stored::configMap))
        .flatMap(fresh -> stored.checker().check(fresh.resource(), fresh.addon()).stream())
        .anyMatch(
            finding ->
                finding.rule().equals("join-deadlock")
                    && finding.severity() == Severity.ERROR
                    && AnnotatedWaiver.of(finding).isEmpty());
  }

  /** Returns those of some pods that the definition's memberJoin adds without a vote. */
  public Set<String> nonVotingJoiners(DefinitionProfile profile, Set<String> pods) {
    return profile
        .definition()
        .filter(known -> !pods.isEmpty())
        .map(
            known ->
                profile
                    .guarded()
                    .nonVotingJoiners(
                        () -> addons.installed(known.resource(), this::configMapIfAllowed), pods))
        .orElse(Set.of());
  }

  /** Whether a shard's ShardingDefinition has an action for its removal. */
  public boolean hasShardRemove(Ensemble shard) {
    String labelled =
        KubeBlocksMetadata.label(shard.owner(), "shardingdefinition.kubeblocks.io/name");
    String name =
        labelled.isEmpty()
            ? api.get(ResourceTypes.CLUSTERS, shard.namespace(), shard.cluster())
                .flatMap(cluster -> Patches.named(cluster.at("/spec/shardings"), shard.sharding()))
                .map(sharding -> sharding.path("shardingDef").asString(""))
                .orElse("")
            : labelled;
    return !name.isEmpty()
        && api.get(ResourceTypes.SHARDING_DEFINITIONS, "", name)
            .filter(each -> each.at("/spec/lifecycleActions").hasNonNull("shardRemove"))
            .isPresent();
  }

  /** A user may read a Cluster and not the addon's namespace. Images still tell most engines. */
  private Optional<Resource> configMapIfAllowed(String namespace, String name) {
    return Api.ifAllowed(() -> stored.configMap(namespace, name)).flatMap(map -> map);
  }

  private static DefinitionProfile profile(Definition definition) {
    return DetectedEngine.in(definition)
        .map(found -> profile(found.engine().id(), found.evidence().container(), definition))
        .or(
            () ->
                definition.containers().stream()
                    .flatMap(container -> guardedIn(definition, container))
                    .findFirst())
        .orElseGet(() -> DefinitionProfile.of(UnknownEngine.INSTANCE, "", definition));
  }

  private static Stream<DefinitionProfile> guardedIn(Definition definition, Container container) {
    EngineEvidence evidence = EngineEvidence.of(definition, container);
    return GuardedEngine.ALL.all().stream()
        .filter(engine -> engine.runsIn(evidence))
        .map(engine -> profile(engine.id(), container, definition));
  }

  private static DefinitionProfile profile(String id, Container container, Definition definition) {
    Engine engine = EngineRegistry.ENGINES.find(id).orElse(UnknownEngine.INSTANCE);
    return DefinitionProfile.of(engine, container.name(), definition);
  }
}
