package io.kbguard.ensemble;

/**
 * What an engine's package provides to one layer. Its id ties the services of one engine together.
 */
public interface EngineService {
  /** Returns the name by which users know the engine. It never changes. */
  String id();
}
