package io.kbguard.engines.clickhousekeeper;

import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;
import java.util.regex.Pattern;

/** ClickHouse Keeper exits unless its {@code raft_configuration} has its own server id. */
public final class ClickHouseKeeperDescriptor implements EngineDescriptor {
  private static final Pattern IMAGE = Pattern.compile("clickhouse-keeper");
  private static final Pattern COMMAND = Pattern.compile("^(\\S*/)?clickhouse[- ]keeper( |$)");
  private static final Pattern ENTRY =
      Pattern.compile("<raft_configuration>|\\braft_configuration:");

  @Override
  public String id() {
    return "clickhouse-keeper";
  }

  @Override
  public String name() {
    return "ClickHouse Keeper";
  }

  /** Keeper also runs inside the server's image, where only its setting shows it. */
  @Override
  public boolean runsIn(EngineEvidence evidence) {
    return evidence.hasImage(IMAGE) || evidence.runs(COMMAND) || evidence.hasConfig(ENTRY);
  }

  @Override
  public Optional<Pattern> peerEntry() {
    return Optional.of(ENTRY);
  }

  @Override
  public String symptom() {
    return "exits because its id is not in raft_configuration";
  }
}
