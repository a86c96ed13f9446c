package io.kbguard.cli.check;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;

/** The values that {@code check --engine} takes. */
final class EngineNames implements Iterable<String> {
  static Optional<Engine> find(String name) {
    return EngineRegistry.ENGINES.all().stream()
        .filter(engine -> of(engine).anyMatch(name::equalsIgnoreCase))
        .findFirst();
  }

  private static Stream<String> of(Engine engine) {
    return Stream.concat(
        Stream.of(engine.id()), engine.coordinator().flatMap(Engine.Coordinator::alias).stream());
  }

  @Override
  public Iterator<String> iterator() {
    return EngineRegistry.ENGINES.all().stream().flatMap(EngineNames::of).iterator();
  }
}
