package io.kbguard.engines.zookeeper;

import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;
import java.util.regex.Pattern;

/** ZooKeeper exits unless a {@code server.N} line of its own config has its id. */
public final class ZooKeeperDescriptor implements EngineDescriptor {
  private static final Pattern IMAGE = Pattern.compile("(.*-)?zookeeper");
  private static final Pattern COMMAND =
      Pattern.compile(
          "zkServer(\\.sh)?( --config \\S+)? start|QuorumPeerMain|zookeeper-server-start|pulsar"
              + " zookeeper");
  private static final Pattern SETTING =
      Pattern.compile("(?m)^\\s*(dynamicConfigFile|initLimit|syncLimit)\\s*=");
  private static final Pattern ENTRY =
      Pattern.compile("\\bserver\\.(\\d+|%[sdv]|\\{\\{[^\n]{0,200}?}}|\\$[^=\n]{1,200})\\s*=");

  @Override
  public String id() {
    return "zookeeper";
  }

  @Override
  public String name() {
    return "ZooKeeper";
  }

  @Override
  public boolean runsIn(EngineEvidence evidence) {
    return evidence.hasImage(IMAGE) || evidence.runs(COMMAND) || evidence.hasConfig(SETTING);
  }

  @Override
  public Optional<Pattern> peerEntry() {
    return Optional.of(ENTRY);
  }

  @Override
  public Optional<String> peerVariable() {
    return Optional.of("ZOO_SERVERS");
  }

  @Override
  public String symptom() {
    return "exits with \"My id N not in the peer list\"";
  }

  @Override
  public boolean hasJoinStep() {
    return true;
  }
}
