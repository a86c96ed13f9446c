package io.kbguard.cluster.addon;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Puts together the {@link Addon} that the rules see in a cluster. Admission, the guards and the
 * audit all get theirs here, so the three agree.
 *
 * @param chosenTarget the KubeBlocks that the user has named, which outranks the cluster's
 */
public record AddonAssembler(StoredAddons stored, Optional<Target> chosenTarget) {
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9.-]{0,252}");
  private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9][a-z0-9-]{0,62}");

  /** Reads a ConfigMap. The caller decides who may read which, and what a failure means. */
  public interface ConfigMaps {
    ConfigMaps NONE = (namespace, name) -> Optional.empty();

    Optional<Resource> read(String namespace, String name);
  }

  /**
   * Returns the KubeBlocks to judge for: the chosen one, else the cluster's, else the addon's own.
   */
  public Target target(Supplier<Target> addonsOwn) {
    return chosenTarget.or(stored::target).orElseGet(addonsOwn);
  }

  /**
   * Returns an object and its ConfigMaps, among the stored objects of a catalog.
   *
   * @param replaced the version of it that is stored, if it is being updated
   */
  public Addon around(
      Resource subject,
      ResourceIndex catalog,
      ConfigMaps configMaps,
      AddonScope sight,
      Optional<Resource> replaced) {
    Target target = target(() -> Target.ofObjects(List.of(subject)));
    // Parameters describe the config files of the definitions that they name.
    Stream<Resource> described =
        subject.spec().get("componentDef").hasText()
            ? new Addon(catalog, List.of(), target, sight, Addon.Surroundings.NONE)
                .definitions(subject.spec().get("componentDef")).stream().map(Definition::resource)
            : Stream.empty();
    List<Resource> own = new ArrayList<>(List.of(subject));
    own.addAll(templatesOf(Stream.concat(Stream.of(subject), described).toList(), configMaps));
    return new Addon(catalog, own, target, sight, replacing(replaced));
  }

  /** Returns Clusters and requests, among the stored objects of a catalog. */
  public Addon using(List<Resource> objects, ResourceIndex catalog) {
    return new Addon(
        catalog,
        objects,
        target(() -> Target.ofObjects(List.of())),
        AddonScope.CLUSTER,
        Addon.Surroundings.NONE);
  }

  /** Reads a definition that runs a Component, and so has had all of its addon installed. */
  public Definition installed(Resource definition, ConfigMaps configMaps) {
    return around(definition, stored.catalog(), configMaps, AddonScope.WHOLE, Optional.empty())
        .definition(definition)
        .orElseThrow();
  }

  /** Returns a Helm release's objects, with {@code written} in place of those of the same names. */
  public Addon inRelease(
      ResourceIndex release,
      Target chartsOwn,
      List<Resource> written,
      Optional<Resource> replaced) {
    return new Addon(
        release, written, target(() -> chartsOwn), AddonScope.WHOLE, replacing(replaced));
  }

  /**
   * Returns all that is stored, with the ConfigMaps of some definitions. An addon keeps the scripts
   * that it has parsed, so the result makes a new one for each use.
   */
  public Function<AddonScope, Addon> everything(
      List<Resource> objects, Predicate<Resource> withTemplates, ConfigMaps configMaps) {
    List<Resource> all = new ArrayList<>(objects);
    all.addAll(templatesOf(objects.stream().filter(withTemplates).toList(), configMaps));
    ResourceIndex catalog = new ResourceIndex(all);
    Target target = target(() -> Target.ofObjects(objects));
    return sight -> new Addon(catalog, List.of(), target, sight, Addon.Surroundings.NONE);
  }

  private static List<Resource> templatesOf(List<Resource> definitions, ConfigMaps configMaps) {
    return definitions.stream()
        .flatMap(definition -> FileTemplate.in(definition).stream())
        .map(file -> Map.entry(file.namespace(), file.template().text()))
        .filter(
            map ->
                NAMESPACE.matcher(map.getKey()).matches() && NAME.matcher(map.getValue()).matches())
        .distinct()
        .flatMap(map -> configMaps.read(map.getKey(), map.getValue()).stream())
        .toList();
  }

  private static Addon.Surroundings replacing(Optional<Resource> replaced) {
    return new Addon.Surroundings(Set.of(), List.of(), replaced.stream().toList());
  }
}
