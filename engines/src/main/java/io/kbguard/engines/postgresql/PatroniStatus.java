package io.kbguard.engines.postgresql;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.ReplyJson;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * What one Patroni says of its PostgreSQL.
 *
 * @param status the page {@code /patroni}
 * @param config the page {@code /config}, which only a leader is asked for
 */
record PatroniStatus(JsonNode status, JsonNode config) {
  private static final int MOST = 1 << 20;
  private static final long USUAL_MAXIMUM_LAG = 1 << 20;

  static PatroniStatus read(ProbeRun run, Endpoint endpoint) throws IOException {
    HttpReply reply = ProbeHttp.get(run, endpoint, "/patroni", MOST);
    JsonNode status = reply.status() == 503 ? ReplyJson.parse(reply.body()) : reply.json();
    if (!status.path("patroni").isObject()) {
      throw new UnusableReplyException("its reply is not that of Patroni's REST port");
    }
    PatroniStatus own = new PatroniStatus(status, JsonNodeFactory.instance.missingNode());
    if (!own.isPrimary()) {
      return own;
    }
    // A leader that cannot reach its configuration store still leads.
    HttpReply config = ProbeHttp.get(run, endpoint, "/config", MOST);
    return config.status() == 200 ? new PatroniStatus(status, config.json()) : own;
  }

  boolean runs() {
    return status.path("state").asString("").equals("running");
  }

  boolean isPrimary() {
    return runs() && status.path("role").asString("").matches("primary|master|standby_leader");
  }

  boolean flag(String field) {
    return status.path(field).asBoolean(false);
  }

  boolean tag(String name) {
    return isOn(status.path("tags").path(name));
  }

  boolean setting(String name) {
    return isOn(config.path(name));
  }

  private static boolean isOn(JsonNode value) {
    return value.asString("").matches("(?i)true|on|yes|1|quorum");
  }

  /** Whether Patroni has recorded it as a standby that has every commit. */
  boolean isSynchronous() {
    return flag("sync_standby") || flag("quorum_standby");
  }

  String systemId() {
    return status.path("database_system_identifier").asString("");
  }

  long position() {
    return status.at("/xlog/location").asLong(status.at("/xlog/replayed_location").asLong(0));
  }

  /** Whether it is further behind a leader than Patroni lets a candidate be. */
  boolean trails(List<PatroniStatus> others) {
    return runs()
        && !isPrimary()
        && others.stream()
            .filter(PatroniStatus::isPrimary)
            .anyMatch(
                leader ->
                    leader.position() - position()
                        > leader.config.path("maximum_lag_on_failover").asLong(USUAL_MAXIMUM_LAG));
  }

  /** Returns a leader's row of {@code pg_stat_replication} for a replica. */
  Optional<JsonNode> senderTo(Endpoint endpoint, PatroniStatus replica) {
    String name = replica.status.at("/patroni/name").asString(endpoint.name());
    return status
        .path("replication")
        .valueStream()
        .filter(
            row ->
                row.path("application_name").asString("").equals(name)
                    || (!replica.status.path("patroni").has("name")
                        && row.path("client_addr").asString("").equals(endpoint.ownHost())))
        .findFirst();
  }

  /** Only Patroni 3.0.4 and later tell this of a replica, so the leader's word counts too. */
  boolean streams(Optional<JsonNode> sender) {
    return status
        .path("replication_state")
        .asString(sender.map(row -> row.path("state").asString("")).orElse(""))
        .equals("streaming");
  }
}
