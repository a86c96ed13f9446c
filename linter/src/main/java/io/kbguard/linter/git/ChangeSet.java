package io.kbguard.linter.git;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.DefinitionIndex;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which addons a change affects. One is affected if its own files, its dependencies or its settings
 * differ, or if a definition that it selects has come or gone. So are the Clusters and requests, if
 * any addon has changed. With no base commit, all are new.
 */
public final class ChangeSet {
  private final List<AddonSource> addons;
  private final Set<AddonSource> edited = new HashSet<>();
  private final Map<String, AddonSource> replaced;

  public ChangeSet(List<AddonSource> addons, Optional<BaseCommit> base) {
    this.addons = addons;
    replaced = new LinkedHashMap<>(base.map(BaseCommit::addons).orElse(Map.of()));
    for (AddonSource addon : addons) {
      if (base.filter(commit -> commit.hasUnchanged(addon)).isPresent()) {
        replaced.remove(addon.place());
      } else {
        edited.add(addon);
      }
    }
  }

  /** Returns the addons whose definitions must be known: all, unless nothing has changed. */
  public List<AddonSource> current() {
    return edited.isEmpty() && replaced.isEmpty() ? List.of() : addons;
  }

  /** Returns the addons of the base commit that have been edited or removed. */
  public List<AddonSource> replaced() {
    return List.copyOf(replaced.values());
  }

  /** {@code indexes} are those of the {@link #current} and the {@link #replaced} addons. */
  public List<AddonSource> affected(Map<AddonSource, DefinitionIndex> indexes) {
    Set<String> cameOrWent =
        Sets.symmetricDifference(
            Set.copyOf(names(current().stream(), indexes)),
            Set.copyOf(names(before().stream(), indexes)));
    boolean addonChanged =
        Stream.concat(edited.stream(), replaced.values().stream())
            .anyMatch(addon -> requireNonNull(indexes.get(addon)).offersAddon());
    return current().stream()
        .filter(
            addon -> {
              DefinitionIndex index = requireNonNull(indexes.get(addon));
              return edited.contains(addon)
                  || !index.selected(cameOrWent).isEmpty()
                  || (addonChanged && index.usesAddons());
            })
        .toList();
  }

  /** Returns the addons as they were. One that is unchanged stands for its earlier self. */
  public List<AddonSource> before() {
    return Stream.concat(
            current().stream().filter(addon -> !edited.contains(addon)), replaced.values().stream())
        .toList();
  }

  private static List<String> names(
      Stream<AddonSource> some, Map<AddonSource, DefinitionIndex> indexes) {
    return some.flatMap(addon -> requireNonNull(indexes.get(addon)).names().stream()).toList();
  }
}
