package io.kbguard.ensemble.safety;

import java.time.Duration;
import java.util.List;

/** Asks an engine how it is. */
public interface Probe {
  /**
   * Asks all endpoints at once, and returns as soon as each has answered or the time is up. It
   * dials no address that a reply names. A failure is part of the snapshot, never an exception.
   */
  Snapshot ask(List<Endpoint> endpoints, Duration time) throws InterruptedException;
}
