package io.kbguard.engines.redis;

import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;
import java.util.regex.Pattern;

/** The three ways to run Redis, Valkey or FalkorDB, and which of them a container uses. */
enum RedisMode {
  STANDALONE("redis"),
  SENTINEL("redis-sentinel"),
  CLUSTER("redis-cluster");

  static final int PORT = 6379;
  static final int SENTINEL_PORT = 26_379;
  private static final int BUS_PORT = 16_379;
  private static final Pattern IMAGE =
      Pattern.compile("(redis|valkey|keydb|falkordb)(-stack)?(-server|-sentinel|-cluster)?");
  private static final Pattern SERVER = Pattern.compile("\\b(redis|valkey|keydb)-server(\\s|$)");
  private static final Pattern SENTINEL_PROGRAM =
      Pattern.compile("^(\\S*/)?(redis|valkey|keydb)-sentinel( |$)");
  private static final Pattern SENTINEL_FLAG = Pattern.compile("-server\\s.*--sentinel\\b");
  private static final Pattern CLUSTER_SETTING =
      Pattern.compile("(?m)(^\\s*|--)cluster-enabled[\\s\"']+yes");

  private final String id;

  RedisMode(String id) {
    this.id = id;
  }

  String id() {
    return id;
  }

  static Optional<RedisMode> in(EngineEvidence evidence) {
    boolean listens = evidence.hasPort(PORT) || evidence.hasPort(SENTINEL_PORT);
    if (!evidence.mentions(SERVER)
        && !evidence.runs(SENTINEL_PROGRAM)
        && !(evidence.hasImage(IMAGE) && (evidence.hasNoCommand() || listens))) {
      return Optional.empty();
    }
    if (evidence.runs(SENTINEL_PROGRAM)
        || evidence.mentions(SENTINEL_FLAG)
        || (evidence.hasPort(SENTINEL_PORT) && !evidence.hasPort(PORT))) {
      return Optional.of(SENTINEL);
    }
    return Optional.of(
        evidence.hasConfig(CLUSTER_SETTING)
                || evidence.mentions(CLUSTER_SETTING)
                || evidence.hasPort(BUS_PORT)
            ? CLUSTER
            : STANDALONE);
  }
}
