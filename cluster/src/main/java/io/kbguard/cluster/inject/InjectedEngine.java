package io.kbguard.cluster.inject;

import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import java.util.Optional;

/**
 * How an engine's join step goes into a ComponentDefinition. An engine's package provides one as a
 * service, with the id of its {@link JoinEngine}.
 */
public interface InjectedEngine extends EngineService {
  EngineRegistry<InjectedEngine> ALL = new EngineRegistry<>(InjectedEngine.class);

  /** Returns the engine's name in a message. */
  String name();

  /**
   * Whether a container runs it, by signs that the static rules do not go by, such as its ports.
   */
  boolean runsIn(DefinitionLayout layout);

  /** Returns the variable that points the engine's container at a path in the step's folder. */
  String homeVariable();

  /** Returns the {@code podManagementPolicy} that the step needs, if the addon's may not do. */
  default Optional<String> podManagementPolicy() {
    return Optional.empty();
  }

  /** Plans all that a definition is to get. The same definition must always give the same plan. */
  Injection plan(DefinitionLayout layout, String image) throws InjectionException;
}
