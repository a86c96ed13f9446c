package io.kbguard.engines.redis;

import com.google.common.primitives.Longs;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol;

/** A server's answer to {@code INFO}. */
record ServerInfo(Map<String, String> fields) {
  /** Reads it from a server that must run in a mode. */
  static ServerInfo read(RedisConnection server, RedisMode expected) throws IOException {
    ServerInfo info = parse(server.text(Protocol.Command.INFO));
    // Valkey has renamed the field.
    String mode = info.fields.getOrDefault("redis_mode", info.text("server_mode"));
    RedisMode actual =
        Stream.of(RedisMode.values())
            .filter(each -> each.name().equalsIgnoreCase(mode))
            .findFirst()
            .orElseThrow(() -> new UnusableReplyException("its INFO is not that of Redis"));
    if (actual != expected) {
      throw new UnusableReplyException("it runs as " + actual.id() + ", not as " + expected.id());
    }
    return info;
  }

  static ServerInfo parse(String text) {
    Map<String, String> fields = new HashMap<>();
    text.lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return new ServerInfo(fields);
  }

  String text(String field) {
    return fields.getOrDefault(field, "");
  }

  String runId() {
    return text("run_id");
  }

  boolean isPrimary() {
    return text("role").equals("master");
  }

  boolean hasLink() {
    return text("master_link_status").equals("up");
  }

  /** Whether it receives a primary's stream, directly or through another replica. */
  boolean follows(ServerInfo primary) {
    return hasLink()
        && primary.isPrimary()
        && text("master_replid").equals(primary.text("master_replid"));
  }

  private long offset() {
    return Objects.requireNonNullElse(
        Longs.tryParse(text(isPrimary() ? "master_repl_offset" : "slave_repl_offset")), 0L);
  }

  boolean trails(List<ServerInfo> others) {
    return others.stream().anyMatch(each -> follows(each) && offset() < each.offset());
  }

  /** Returns the server as a member whose primary is known, or is not. */
  MemberStatus member(String name, String id, Vote vote, Optional<ServerInfo> primary) {
    OptionalLong lag =
        primary
            .filter(each -> isPrimary() || follows(each))
            .map(each -> OptionalLong.of(Math.max(0, each.offset() - offset())))
            .orElse(OptionalLong.empty());
    String trouble = trouble(primary);
    return new MemberStatus(
        name,
        id,
        isPrimary() ? "primary" : "replica",
        isPrimary() && trouble.isEmpty(),
        vote,
        trouble.isEmpty() ? State.SERVING : State.NOT_SERVING,
        lag,
        trouble);
  }

  private String trouble(Optional<ServerInfo> primary) {
    if (text("loading").equals("1")) {
      return "it is loading its data";
    }
    if (!isPrimary() && !hasLink()) {
      return text("master_sync_in_progress").equals("1")
          ? "it is copying the primary's data"
          : "its link to the primary is down";
    }
    return isPrimary() || primary.map(this::follows).orElse(true)
        ? ""
        : "it follows another primary";
  }
}
