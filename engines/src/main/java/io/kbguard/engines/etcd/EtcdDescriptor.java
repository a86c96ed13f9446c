package io.kbguard.engines.etcd;

import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;
import java.util.regex.Pattern;

/** etcd cannot enter a cluster that has not been told of it by {@code member add}. */
public final class EtcdDescriptor implements EngineDescriptor {
  private static final Pattern IMAGE = Pattern.compile("(.*-)?etcd");
  private static final Pattern COMMAND = Pattern.compile("^(\\S*/)?etcd( |$)");
  private static final Pattern NO_MEMBER = Pattern.compile("\\betcd (grpc-proxy|gateway)\\b");
  private static final Pattern SETTING =
      Pattern.compile("(?m)^\\s*initial-advertise-peer-urls\\s*:");

  @Override
  public String id() {
    return "etcd";
  }

  @Override
  public String name() {
    return "etcd";
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    return (evidence.hasImage(IMAGE) || evidence.runs(COMMAND) || evidence.hasConfig(SETTING))
        && !evidence.runs(NO_MEMBER);
  }

  @Override
  public Optional<Pattern> peerEntry() {
    return Optional.empty();
  }

  @Override
  public String symptom() {
    return "fails with \"member count is unequal\" or \"cluster ID mismatch\"";
  }

  @Override
  public boolean hasJoinStep() {
    return true;
  }
}
