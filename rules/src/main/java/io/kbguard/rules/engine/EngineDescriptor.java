package io.kbguard.rules.engine;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How to recognise an engine, and what it needs before a new member can start. An engine's package
 * provides one as a service. It must load no client library, since {@code lint} loads them all.
 */
public interface EngineDescriptor {
  /** Returns the name that settings and annotations use, in small letters. */
  String id();

  /** Returns the name that messages use. */
  String name();

  /** Whether a container runs a member of this engine. */
  boolean runsIn(EngineEvidence evidence);

  /**
   * Returns the form of a member's entry, if the engine must find its own in a local file. Empty
   * means that the running members must have been told of it instead.
   */
  Optional<Pattern> peerEntry();

  /** Returns the variable from which the engine's usual image writes that file. */
  default Optional<String> peerVariable() {
    return Optional.empty();
  }

  /** Says what a member does that starts before it is listed. */
  String symptom();

  /** Whether kbguard can inject a join step for this engine. */
  default boolean hasJoinStep() {
    return false;
  }
}
