package io.kbguard.linter.render;

import io.kbguard.linter.load.AddonSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The latest rendering of each addon that stays in memory. It is thread-safe. */
public final class Renderings {
  private record Rendering(AddonSource source, RenderedAddon objects) {}

  private final Map<String, Rendering> byPath = new ConcurrentHashMap<>();

  Optional<RenderedAddon> of(AddonSource addon) {
    return Optional.ofNullable(byPath.get(addon.path()))
        .filter(kept -> kept.source().equals(addon) || kept.source().hasSameInputs(addon))
        .map(Rendering::objects);
  }

  void keep(AddonSource addon, RenderedAddon objects) {
    if (addon.staysInMemory()) {
      byPath.put(addon.path(), new Rendering(addon, objects));
    }
  }
}
