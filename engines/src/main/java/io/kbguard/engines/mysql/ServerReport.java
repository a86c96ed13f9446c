package io.kbguard.engines.mysql;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * What one MySQL or MariaDB server says of itself.
 *
 * @param applied the transactions that it has
 * @param logged those of them that it can pass on
 * @param group the members of its replication group, if it is configured for one
 */
record ServerReport(
    Map<String, String> variables,
    GtidPosition applied,
    GtidPosition logged,
    List<Channel> channels,
    List<GroupMember> group) {
  private static final String VARIABLES =
      "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_id', 'server_uuid',"
          + " 'read_only', 'wsrep_on', 'group_replication_group_name')";

  /** The releases that do not know {@code SHOW REPLICA STATUS}. */
  private static final Pattern BEFORE_8_0_22 =
      Pattern.compile("(5\\.|8\\.0\\.([01]?\\d|2[01])\\b).*");

  /** One row of the replica's status. */
  record Channel(
      String sourceId, boolean receives, boolean applies, boolean usesGtids, long secondsBehind) {
    static Channel of(Map<String, String> row) {
      Map<String, String> fields = new HashMap<>();
      row.forEach(
          (name, value) ->
              fields.put(name.replace("slave", "replica").replace("master", "source"), value));
      return new Channel(
          fields.getOrDefault("source_server_id", ""),
          "Yes".equals(fields.get("replica_io_running")),
          "Yes".equals(fields.get("replica_sql_running")),
          "1".equals(fields.get("auto_position"))
              || !fields.getOrDefault("using_gtid", "No").equals("No"),
          Objects.requireNonNullElse(
              Longs.tryParse(fields.getOrDefault("seconds_behind_source", "")), 0L));
    }

    boolean works() {
      return receives && applies;
    }
  }

  /** One row of {@code replication_group_members}. */
  record GroupMember(String id, String host, int port, String state) {
    static GroupMember of(Map<String, String> row) {
      return new GroupMember(
          row.getOrDefault("member_id", ""),
          row.getOrDefault("member_host", ""),
          Objects.requireNonNullElse(Ints.tryParse(row.getOrDefault("member_port", "")), 0),
          row.getOrDefault("member_state", ""));
    }

    boolean isReachable() {
      return state.matches("ONLINE|RECOVERING");
    }
  }

  static ServerReport read(SqlConnection server) throws IOException {
    Map<String, String> variables = server.variables(VARIABLES);
    if ("ON".equals(variables.get("wsrep_on"))) {
      throw new UnusableReplyException("it runs as galera, not as mysql");
    }
    String version = variables.getOrDefault("version", "");
    boolean mariaDb = version.contains("MariaDB");
    // SHOW VARIABLES would cut a long position short.
    Map<String, String> position =
        server
            .rows(
                mariaDb
                    ? "SELECT @@global.gtid_current_pos AS applied, @@global.gtid_binlog_pos AS"
                        + " logged"
                    : "SELECT @@global.gtid_executed AS applied")
            .get(0);
    String applied = position.getOrDefault("applied", "");
    String replicas =
        BEFORE_8_0_22.matcher(version).matches() ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS";
    return new ServerReport(
        variables,
        GtidPosition.parse(applied),
        GtidPosition.parse(position.getOrDefault("logged", applied)),
        server.rows(mariaDb ? "SHOW ALL SLAVES STATUS" : replicas).stream()
            .map(Channel::of)
            .toList(),
        variables.getOrDefault("group_replication_group_name", "").isEmpty()
            ? List.of()
            : MemberEntry.limited(
                server.rows("SELECT * FROM performance_schema.replication_group_members").stream()
                    .map(GroupMember::of)));
  }

  String serverId() {
    return variables.getOrDefault("server_id", "");
  }

  String uuid() {
    return variables.getOrDefault("server_uuid", "");
  }

  boolean isWritable() {
    return "OFF".equals(variables.get("read_only"));
  }

  boolean hasGroup() {
    return !group.isEmpty();
  }

  /** Returns the state in which it sees a member of its group, which may be itself. */
  String stateOf(ServerReport member) {
    return group.stream()
        .filter(each -> each.id().equals(member.uuid()))
        .map(GroupMember::state)
        .findFirst()
        .orElse("OFFLINE");
  }

  boolean follows(ServerReport source) {
    return channels.stream()
        .anyMatch(each -> each.works() && each.sourceId().equals(source.serverId()));
  }

  /**
   * A replica that goes by file and offset may lack old GTIDs for good, so its own estimate tells.
   */
  boolean trails(List<ServerReport> others) {
    return others.stream()
        .filter(other -> !other.serverId().equals(serverId()))
        .filter(
            other -> follows(other) || (other.isWritable() && other.stateOf(this).equals("ONLINE")))
        .anyMatch(
            source ->
                channels.stream().anyMatch(each -> each.works() && !each.usesGtids())
                    ? channels.stream().anyMatch(each -> each.secondsBehind() > 0)
                    : applied.behind(source.logged) > 0);
  }

  OptionalLong lagBehind(Optional<ServerReport> primary) {
    return primary
        .map(each -> OptionalLong.of(applied.behind(each.logged)))
        .orElse(OptionalLong.empty());
  }
}
