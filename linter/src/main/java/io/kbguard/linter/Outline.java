package io.kbguard.linter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.rules.form.Form;
import io.kbguard.rules.form.FormException;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.reference.PatternReferences;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that one part can know of another.
 *
 * @param names those of its ComponentDefinitions
 * @param patterns those by which it selects ComponentDefinitions
 */
record Outline(List<String> names, List<String> patterns) {
  static Outline of(Part part) {
    return new Outline(
        part.definitionNames(),
        part.resources().stream()
            .filter(resource -> resource.kind().isPresent())
            .flatMap(resource -> PatternReferences.in(resource).stream())
            .map(Node::text)
            .distinct()
            .toList());
  }

  /** Takes a chart's outline from the cache, which spares rendering it, or puts it there. */
  static Outline of(Part part, Optional<Path> cache) {
    if (cache.isEmpty() || !part.isChart()) {
      return of(part);
    }
    Path file = cache.get().resolve("outlines-1").resolve(part.digest() + ".json");
    return read(file)
        .orElseGet(
            () -> {
              Outline outline = of(part);
              if (part.failures().isEmpty()) {
                outline.keep(file);
              }
              return outline;
            });
  }

  boolean selectsAny(Set<String> definitions) {
    return patterns.stream()
        .map(NamePattern::new)
        .anyMatch(pattern -> definitions.stream().anyMatch(pattern::matches));
  }

  private static Optional<Outline> read(Path file) {
    try {
      Node json = Form.read(Files.readString(file), "names", "patterns");
      return json.get("names").isList() && json.get("patterns").isList()
          ? Optional.of(
              new Outline(
                  json.each("names").map(Node::text).toList(),
                  json.each("patterns").map(Node::text).toList()))
          : Optional.empty();
    } catch (IOException | FormException e) {
      return Optional.empty();
    }
  }

  private void keep(Path file) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    names.forEach(json.putArray("names")::add);
    patterns.forEach(json.putArray("patterns")::add);
    try {
      Files.createDirectories(file.resolveSibling(""));
      Reach.REPOSITORIES.write(file, json.toString().getBytes(UTF_8));
    } catch (IOException e) {
      // A cache that cannot be written only costs time.
    }
  }
}
