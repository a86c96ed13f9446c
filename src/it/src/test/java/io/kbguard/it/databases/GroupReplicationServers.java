package io.kbguard.it.databases;

import io.kbguard.it.harness.Scratch;
import java.nio.file.Files;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/** MySQL under Group Replication, with a single primary. */
final class GroupReplicationServers extends MySqlGroup {
  private final List<Integer> groupPorts = ordinals().mapToObj(each -> Scratch.freePort()).toList();

  GroupReplicationServers() {
    super(false);
  }

  /** The plugin takes only an address that an interface has. */
  private String groupAddress(int ordinal) {
    return "127.0.0.1:" + groupPorts.get(ordinal);
  }

  @Override
  List<String> flags(int ordinal) {
    return List.of(
        "--plugin-load-add=group_replication.so",
        "--group-replication-group-name=6b6267ad-0000-4000-8000-000000000001",
        "--group-replication-communication-stack=XCOM",
        "--group-replication-start-on-boot="
            + (Files.exists(node(ordinal).folder.resolve("log")) ? "ON" : "OFF"),
        "--group-replication-local-address=" + groupAddress(ordinal),
        "--group-replication-group-seeds="
            + ordinals().mapToObj(this::groupAddress).collect(Collectors.joining(",")),
        "--group-replication-ip-allowlist=127.0.0.0/8",
        "--group-replication-recovery-get-public-key");
  }

  @Override
  void connect() {
    String account =
        "CHANGE REPLICATION SOURCE TO SOURCE_USER='root', SOURCE_PASSWORD='%s' FOR CHANNEL"
            + " 'group_replication_recovery'";
    ordinals().forEach(each -> sql(each, account.formatted(PASSWORD)));
    sql(
        0,
        "SET GLOBAL group_replication_bootstrap_group = ON",
        "START GROUP_REPLICATION",
        "SET GLOBAL group_replication_bootstrap_group = OFF");
    ordinals().skip(1).forEach(this::join);
  }

  private int count(int ordinal, String condition) {
    return Integer.parseInt(
        sql(
            ordinal,
            "SELECT COUNT(*) FROM performance_schema.replication_group_members WHERE "
                + condition));
  }

  @Override
  void leave(int ordinal) {
    sql(ordinal, "STOP GROUP_REPLICATION");
  }

  private void join(int ordinal) {
    sql(ordinal, "START GROUP_REPLICATION");
    await(
        ordinal,
        () -> count(ordinal, "member_id = @@server_uuid AND member_state = 'ONLINE'") == 1);
  }

  @Override
  boolean hasLostQuorum(int ordinal) {
    return count(ordinal, "member_state = 'UNREACHABLE'") > 0;
  }

  @Override
  OptionalInt primary() {
    return find(each -> count(each, "member_id = @@server_uuid AND member_role = 'PRIMARY'") == 1);
  }
}
