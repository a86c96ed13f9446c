package io.kbguard.ensemble.join;

import java.io.IOException;

/**
 * Prepares a pod's volume so that its engine enters the right ensemble.
 *
 * <p>A step decides from the volume and the live ensemble alone, so a run that is killed at any
 * point leaves a state from which the next one goes on. It never deletes data.
 */
public interface JoinStep {
  /** Returns one line that says what the step saw, and what it did. */
  String run() throws JoinException, IOException, InterruptedException;
}
