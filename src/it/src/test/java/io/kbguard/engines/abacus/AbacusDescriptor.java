package io.kbguard.engines.abacus;

import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;
import java.util.regex.Pattern;

/** A made-up engine, whose new member exits unless the running ones have been told of it. */
public final class AbacusDescriptor implements EngineDescriptor {
  @Override
  public String id() {
    return "abacus";
  }

  @Override
  public String name() {
    return "Abacus";
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    return evidence.hasImage(Pattern.compile("abacus"));
  }

  @Override
  public Optional<Pattern> peerEntry() {
    return Optional.empty();
  }

  @Override
  public String symptom() {
    return "exits with \"unknown bead\"";
  }
}
