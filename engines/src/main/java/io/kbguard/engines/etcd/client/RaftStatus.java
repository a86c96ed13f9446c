package io.kbguard.engines.etcd.client;

import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * The state of one member's Raft node.
 *
 * @param id in hexadecimal, as the keys of {@code acknowledged} are
 * @param acknowledged the last index that each member has confirmed. Only a leader has these
 */
public record RaftStatus(String id, long committed, Map<String, Long> acknowledged) {
  /** Reads {@code /debug/vars}, the one place where etcd shows what its followers confirmed. */
  public static RaftStatus of(HttpReply page) throws UnusableReplyException {
    JsonNode status = page.json().path("raft.status");
    Map<String, Long> acknowledged = new HashMap<>();
    status
        .path("progress")
        .forEachEntry((id, progress) -> acknowledged.put(id, progress.path("match").asLong(0)));
    return new RaftStatus(
        status.path("id").asString(""), status.path("commit").asLong(0), acknowledged);
  }

  public long acknowledgedBy(long member) {
    return acknowledged.getOrDefault(Long.toHexString(member), 0L);
  }
}
