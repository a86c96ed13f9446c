package io.kbguard.ensemble.join;

import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.EngineService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * One value of {@code kbguard join --engine}. An engine's package provides one as a service. Every
 * one is instantiated, so only {@link #step} may touch a client library.
 */
public interface JoinEngine extends EngineService {
  EngineRegistry<JoinEngine> ALL = new EngineRegistry<>(JoinEngine.class);

  /** Returns the options that its step takes beyond the common ones. */
  default List<JoinOption<?>> options() {
    return List.of();
  }

  /** Returns the folder of the step's own files, given the value of {@code --home}. */
  default Path ownFolder(Path home) {
    return home;
  }

  JoinStep step(JoinRequest request) throws JoinException, IOException;
}
