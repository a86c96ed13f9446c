package io.kbguard.linter;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which parts a change affects. A part is affected if its own files, its dependencies or its
 * settings differ, or if a definition that it selects has come or gone. With no earlier version,
 * every part is new.
 */
final class Change {
  private final Set<Part> affected = new HashSet<>();
  private final Map<Part, Outline> now = new LinkedHashMap<>();
  private final Map<String, Outline> then = new LinkedHashMap<>();

  Change(
      List<Part> parts, Optional<Earlier> earlier, Optional<Path> cache, Linter.Progress progress) {
    Map<String, Part> differing = new LinkedHashMap<>(earlier.map(Earlier::parts).orElse(Map.of()));
    for (Part part : parts) {
      if (earlier.filter(then -> then.hasUnchanged(part)).isPresent()) {
        differing.remove(part.place());
      } else {
        affected.add(part);
      }
    }
    if (affected.isEmpty() && differing.isEmpty()) {
      return;
    }
    for (Part part : parts) {
      progress.at(now.size(), parts.size(), "rendering " + part.name());
      Outline outline = Outline.of(part, earlier.isPresent() ? cache : Optional.empty());
      now.put(part, outline);
      if (!affected.contains(part)) {
        then.put(part.place(), outline);
      }
    }
    differing.forEach((place, old) -> then.put(place, Outline.of(old, cache)));
    Set<String> moved = new HashSet<>(names(now.values().stream()));
    for (String name : Set.copyOf(names(then.values().stream()))) {
      if (!moved.remove(name)) {
        moved.add(name);
      }
    }
    now.forEach(
        (part, outline) -> {
          if (!affected.contains(part) && outline.selectsAny(moved)) {
            affected.add(part);
          }
        });
  }

  boolean affects(Part part) {
    return affected.contains(part);
  }

  /** Returns the definitions of all other parts. */
  List<String> neighbours(Part part) {
    return names(now.keySet().stream().filter(other -> !other.equals(part)).map(now::get));
  }

  List<String> earlierNeighbours(Part part) {
    return names(
        then.keySet().stream().filter(place -> !place.equals(part.place())).map(then::get));
  }

  private static List<String> names(Stream<Outline> outlines) {
    return outlines.flatMap(outline -> outline.names().stream()).toList();
  }
}
