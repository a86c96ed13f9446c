package io.kbguard.linter.check;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.DefinitionIndex;
import io.kbguard.linter.render.Renderer;
import java.util.List;
import java.util.Map;

/** Finds each addon's {@link Neighbours} among the addons of one revision. It is thread-safe. */
public final class NeighbourLookup {
  private final List<AddonSource> addons;
  private final Map<AddonSource, DefinitionIndex> indexes;
  private final AddonCatalog catalog;
  private final AddonCatalog unneeded;

  /** An addon that has no index is left out. */
  public NeighbourLookup(
      List<AddonSource> addons, Map<AddonSource, DefinitionIndex> indexes, Renderer renderer) {
    this.addons = addons.stream().filter(indexes::containsKey).toList();
    this.indexes = indexes;
    catalog =
        new AddonCatalog(
            this.addons.stream().filter(addon -> index(addon).offersAddon()).toList(), renderer);
    unneeded = new AddonCatalog(List.of(), renderer);
  }

  private DefinitionIndex index(AddonSource addon) {
    return requireNonNull(indexes.get(addon));
  }

  public Neighbours of(AddonSource addon) {
    List<String> others =
        addons.stream()
            .filter(other -> !other.place().equals(addon.place()))
            .flatMap(other -> index(other).names().stream())
            .toList();
    return new Neighbours(
        index(addon).selected(others), index(addon).usesAddons() ? catalog : unneeded);
  }

  /** Returns the names of all ComponentDefinitions. */
  public List<String> definitions() {
    return addons.stream().flatMap(addon -> index(addon).names().stream()).toList();
  }
}
