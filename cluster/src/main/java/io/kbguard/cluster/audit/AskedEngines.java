package io.kbguard.cluster.audit;

import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.DefinitionProfiles;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Tells, for each addon in a cluster, which of its engines kbguard asks. */
public final class AskedEngines {
  private static final String ADDON_LABEL = "app.kubernetes.io/name";

  /**
   * One ComponentDefinition.
   *
   * @param addon the name of its chart, or else its own
   * @param engine the id of the one that is asked; empty if its pods alone are judged
   */
  public record Entry(String addon, String definition, Optional<String> engine) {}

  private AskedEngines() {}

  /** Returns an entry for each stored definition, or for each that a namespace uses. */
  public static List<Entry> of(
      Api api, StoredAddons stored, DefinitionProfiles profiles, Optional<String> namespace) {
    Set<String> used = new HashSet<>();
    namespace.ifPresent(
        name ->
            api.list(ResourceTypes.COMPONENTS, name, Map.of())
                .forEach(each -> used.add(each.at("/spec/compDef").asString(""))));
    Predicate<String> wanted = name -> namespace.isEmpty() || used.contains(name);
    return stored.definitions().stream()
        .filter(each -> each.is(ResourceKind.COMPONENT_DEFINITION) && wanted.test(each.name()))
        .map(each -> entry(each, profiles.of(each.name()).engine()))
        .sorted(Comparator.comparing(Entry::addon).thenComparing(Entry::definition))
        .toList();
  }

  private static Entry entry(Resource definition, Engine engine) {
    String addon = definition.node().get("metadata", "labels", ADDON_LABEL).text();
    return new Entry(
        addon.isEmpty() ? definition.name() : addon,
        definition.name(),
        Optional.of(engine).filter(each -> !each.equals(UnknownEngine.INSTANCE)).map(Engine::id));
  }
}
