package io.kbguard.cluster.guard;

import com.google.common.primitives.Ints;
import io.kbguard.cluster.addon.AddonAssembler;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.EngineType;
import io.kbguard.rules.Severity;
import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.shell.interpreter.OrdinalBranches;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.waiver.AnnotatedWaiver;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads ComponentDefinitions as the static rules do, and keeps what it finds for a while. */
final class Profiles {
  // A definition's scripts can change without any object that is watched.
  private static final Duration KEPT = Duration.ofMinutes(5);

  private static final Pattern ROLE = Pattern.compile("\\b(participant|observer)\\b");

  private record Known(Resource definition, ResourceIndex catalog, Instant at, Profile profile) {}

  private final Api api;
  private final StoredAddons stored;
  private final AddonAssembler addons;
  private final Map<String, Known> known = new ConcurrentHashMap<>();

  Profiles(Api api, StoredAddons stored, Optional<Target> chosenTarget) {
    this.api = api;
    this.stored = stored;
    addons = new AddonAssembler(stored, chosenTarget);
  }

  Profile of(String name) {
    Optional<Resource> found =
        stored.definitions().stream()
            .filter(each -> each.is(ResourceKind.COMPONENT_DEFINITION) && each.name().equals(name))
            .findFirst()
            .or(
                () ->
                    api.get(Api.DEFINITIONS, "", name)
                        .map(json -> new Resource(JsonTrees.toNode(json))));
    known.values().removeIf(each -> each.at().plus(KEPT).isBefore(Instant.now()));
    if (found.isEmpty()) {
      return Profile.UNKNOWN;
    }
    ResourceIndex catalog = stored.catalog();
    Known last = known.get(name);
    if (last == null || !last.definition().equals(found.get()) || !last.catalog().equals(catalog)) {
      Profile profile = profile(addons.installed(found.get(), this::configMapIfAllowed));
      last = new Known(found.get(), catalog, Instant.now(), profile);
      known.put(name, last);
    }
    return last.profile();
  }

  /**
   * Whether the definition has a join-deadlock error that is not waived, beside today's renderers.
   */
  boolean deadlocks(Profile profile) {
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

  /** Returns those of some pods that a ZooKeeper definition's memberJoin adds as observers. */
  Set<String> observers(Profile profile, Set<String> pods) {
    if (profile.engine() != EngineType.ZOOKEEPER
        || pods.isEmpty()
        || profile.definition().isEmpty()) {
      return Set.of();
    }
    Definition fresh =
        addons.installed(profile.definition().get().resource(), this::configMapIfAllowed);
    return fresh.action("memberJoin").map(action -> Trace.ofAction(fresh, action)).stream()
        .flatMap(
            trace ->
                pods.stream()
                    .filter(
                        pod ->
                            OrdinalBranches.lastWords(trace, ordinal(pod), ROLE)
                                .equals(Set.of("observer"))))
        .collect(Collectors.toSet());
  }

  private static int ordinal(String pod) {
    return Objects.requireNonNullElse(Ints.tryParse(pod.substring(pod.lastIndexOf('-') + 1)), 0);
  }

  /** A user may read a Cluster and not the addon's namespace. Images still tell most engines. */
  private Optional<Resource> configMapIfAllowed(String namespace, String name) {
    return Api.ifAllowed(() -> stored.configMap(namespace, name)).flatMap(map -> map);
  }

  private static Profile profile(Definition definition) {
    Optional<Definition> source = Optional.of(definition);
    return DetectedEngine.in(definition)
        .map(
            found ->
                new Profile(typeOf(found.engine()), found.evidence().container().name(), source))
        .or(
            () ->
                definition.containers().stream()
                    .flatMap(
                        container ->
                            Hadoop.daemonIn(EngineEvidence.of(definition, container)).stream()
                                .map(daemon -> new Profile(daemon, container.name(), source)))
                    .findFirst())
        .orElseGet(() -> new Profile(EngineType.OTHER, "", source));
  }

  private static EngineType typeOf(EngineDescriptor engine) {
    if (engine.id().equals("zookeeper")) {
      return EngineType.ZOOKEEPER;
    }
    return engine.id().equals("etcd") ? EngineType.ETCD : EngineType.OTHER;
  }
}
