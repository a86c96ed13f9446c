package io.kbguard.ensemble;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Snapshot;

/** Stands for each engine that has no probe, and that kbguard judges from its pods alone. */
public enum UnknownEngine implements Engine {
  INSTANCE;

  @Override
  public String id() {
    return "other";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("", 0);
  }

  @Override
  public boolean hasVoters() {
    return false;
  }

  @Override
  public Snapshot probe(ProbeRequest request) {
    throw new UnsupportedOperationException("there is no probe for this engine");
  }
}
