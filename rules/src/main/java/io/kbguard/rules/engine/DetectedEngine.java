package io.kbguard.rules.engine;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** An engine, and the container that runs it. */
public record DetectedEngine(EngineDescriptor engine, EngineEvidence evidence) {
  private static final List<EngineDescriptor> KNOWN =
      ServiceLoader.load(EngineDescriptor.class, EngineDescriptor.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  /** Finds the known engine that a definition runs, if it runs one. */
  public static Optional<DetectedEngine> in(Definition definition) {
    for (Container container : definition.containers()) {
      Optional<DetectedEngine> found = in(definition, container).findFirst();
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Returns each engine that a container shows signs of, in the order of their service entries. */
  public static Stream<DetectedEngine> in(Definition definition, Container container) {
    EngineEvidence evidence = EngineEvidence.of(definition, container);
    return KNOWN.stream()
        .filter(engine -> engine.runsIn(evidence))
        .map(engine -> new DetectedEngine(engine, evidence));
  }

  /** Returns the mounted files that list the members. */
  public List<Node> peerFiles() {
    return engine.peerEntry().stream()
        .flatMap(
            entry -> evidence.configs().filter(file -> PeerTemplates.find(entry, file).isPresent()))
        .toList();
  }
}
