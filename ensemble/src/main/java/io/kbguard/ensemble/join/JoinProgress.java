package io.kbguard.ensemble.join;

/** Hears what a join step is doing. */
public interface JoinProgress {
  /** Called before and after each change to the volume or to the ensemble. */
  default void checkpoint(String change) {}

  /** Called each time that the step has to look again, with what it waits for. */
  void waiting(String reason) throws InterruptedException;
}
