package io.kbguard.linter.check;

import com.google.common.base.Suppliers;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.render.Renderer;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The addons that Clusters and requests are checked against. They are rendered when they are first
 * needed. It is thread-safe.
 */
public final class AddonCatalog {
  private final List<AddonSource> addons;
  private final Supplier<List<ManifestSet>> sets;
  private final Supplier<ResourceIndex> objects;

  public AddonCatalog(List<AddonSource> addons, Renderer renderer) {
    this.addons = addons;
    // A cluster has a chart installed with just one set of values.
    sets =
        Suppliers.memoize(
            () ->
                addons.stream()
                    .flatMap(
                        addon ->
                            renderer.render(addon).sets().stream()
                                .limit(addon.isChart() ? 1 : Long.MAX_VALUE))
                    .toList());
    objects =
        Suppliers.memoize(
            () ->
                new ResourceIndex(
                    sets.get().stream()
                        .flatMap(set -> set.resources().stream())
                        .filter(each -> each.isCheckable() && !each.isWrittenByUsers())
                        .toList()));
  }

  ResourceIndex objects() {
    return objects.get();
  }

  /**
   * Returns the line that most of the addons are for, which a plain Cluster cannot tell by itself.
   */
  Optional<Target> usualTarget() {
    return sets.get().stream()
        .collect(
            Collectors.groupingBy(set -> set.target().line(), TreeMap::new, Collectors.counting()))
        .descendingMap()
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .map(most -> new Target(most.getKey(), Optional.empty(), Optional.empty(), true));
  }

  /** Adds all that the addons are made of to a hash. */
  public void addTo(Digest digest) {
    addons.forEach(addon -> digest.add(addon.digest()));
  }
}
