package io.kbguard.it.databases;

import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Three MySQL or MariaDB servers that begin with the same data, and want a login. */
abstract class MySqlServers extends Servers {
  /** A primary and its semi-synchronous replicas. */
  static final class SemiSynchronous extends MySqlServers {
    SemiSynchronous(boolean mariaDb) {
      super(mariaDb);
    }

    @Override
    List<String> flags(int ordinal) {
      return mariaDb
          ? List.of(
              "--rpl-semi-sync-master-enabled",
              "--rpl-semi-sync-slave-enabled",
              "--rpl-semi-sync-master-timeout=500",
              "--read-only=" + (ordinal > 0))
          : List.of(
              "--plugin-load-add=semisync_source.so;semisync_replica.so",
              "--rpl-semi-sync-source-enabled",
              "--rpl-semi-sync-replica-enabled",
              "--rpl-semi-sync-source-timeout=500",
              "--read-only=" + (ordinal > 0));
    }

    @Override
    void connect() {
      String change =
          mariaDb
              ? "CHANGE MASTER TO MASTER_HOST='%s', MASTER_PORT=%d, MASTER_USER='root',"
                  + " MASTER_PASSWORD='%s', MASTER_USE_GTID=slave_pos, MASTER_CONNECT_RETRY=1"
              : "CHANGE REPLICATION SOURCE TO SOURCE_HOST='%s', SOURCE_PORT=%d, SOURCE_USER='root',"
                  + " SOURCE_PASSWORD='%s', SOURCE_AUTO_POSITION=1, SOURCE_CONNECT_RETRY=1,"
                  + " SOURCE_RETRY_COUNT=1000";
      replicas()
          .forEach(
              each ->
                  sql(each, change.formatted(subnet.address(0), port, PASSWORD), "START REPLICA"));
    }

    @Override
    OptionalInt primary() {
      return OptionalInt.of(0);
    }
  }

  final boolean mariaDb;

  MySqlServers(boolean mariaDb) {
    super(3);
    this.mariaDb = mariaDb;
  }

  abstract List<String> flags(int ordinal);

  /** Makes the running servers replicate. */
  abstract void connect();

  @Override
  String engine() {
    return "mysql";
  }

  @Override
  Optional<String> user() {
    return Optional.of("root");
  }

  @Override
  Definition definition() {
    String image = mariaDb ? "mariadb" : "mysql";
    return new Definition(
        image + "-" + port,
        image,
        port,
        Set.of(Trait.PRIMARY, Trait.NO_MEMBER_LEAVE),
        image,
        engine().equals("galera") ? List.of("--wsrep-on=ON") : List.of());
  }

  Path client() {
    return mariaDb
        ? debian("/usr/bin/mariadb")
        : Tools.fromCondaForge("mysql", "mysql-server", "mysql-client");
  }

  private static Path debian(String file) {
    return Tools.fromDebian(file, "mariadb-server-core", "mariadb-client-core", "galera-4");
  }

  Program launcher(Path server) {
    return Node.program(server);
  }

  private Program server(Path folder) {
    return launcher(mariaDb ? debian("/usr/sbin/mariadbd") : client().resolveSibling("mysqld"))
        .with("--no-defaults", "--user=root", "--datadir=" + folder.resolve("data"))
        .with("--innodb-buffer-pool-size=16M", "--innodb-flush-log-at-trx-commit=2");
  }

  private void initialise() {
    Path folder = node(0).folder;
    if (mariaDb) {
      Program.of(
              debian("/usr/bin/mariadb-install-db"),
              "--no-defaults",
              "--user=root",
              "--skip-test-db")
          .with("--datadir=" + folder.resolve("data"), "--innodb-log-file-size=8M")
          .run()
          .orFail();
    } else {
      server(folder)
          .with("--initialize-insecure", "--innodb-redo-log-capacity=8M")
          .in(folder)
          .run()
          .orFail();
    }
    ordinals()
        .skip(1)
        .forEach(
            each ->
                Program.of("cp", "-r", folder.resolve("data"), node(each).folder).run().orFail());
    ordinals()
        .forEach(
            each ->
                Program.of("rm", "-f", node(each).folder.resolve("data/auto.cnf")).run().orFail());
  }

  @Override
  void form() {
    initialise();
    ordinals().forEach(this::start);
    ordinals().forEach(this::awaitLogin);
    connect();
    sql(0, "CREATE DATABASE shop", "CREATE TABLE shop.writes (id SERIAL PRIMARY KEY, note TEXT)");
    ordinals()
        .forEach(
            each -> await(each, () -> sql(each, "SELECT COUNT(*) FROM shop.writes").equals("0")));
  }

  void awaitLogin(int ordinal) {
    await(ordinal, () -> !sql(ordinal, "SHOW VARIABLES LIKE 'port'").isEmpty());
  }

  @Override
  void start(int ordinal) {
    Path folder = node(ordinal).folder;
    Path account =
        Scratch.write(
            folder.resolve("account.sql"),
            """
            SET sql_log_bin = 0;
            SET SESSION %s;
            CREATE USER IF NOT EXISTS root@'%%' IDENTIFIED BY '%s';
            GRANT ALL ON *.* TO root@'%%';
            """
                .formatted(mariaDb ? "wsrep_on = OFF" : "sql_notes = 0", PASSWORD));
    Program program =
        server(folder)
            .with(
                "--bind-address=" + subnet.address(ordinal),
                "--port=" + port,
                "--report-host=" + subnet.address(ordinal))
            .with(
                "--socket=" + folder.resolve("socket"),
                "--server-id=" + (ordinal + 1),
                "--log-bin=binlog",
                "--skip-name-resolve")
            .with(
                (mariaDb
                        ? List.of("--binlog-format=ROW", "--innodb-log-file-size=8M")
                        : List.of(
                            "--mysqlx=OFF",
                            "--gtid-mode=ON",
                            "--enforce-gtid-consistency",
                            "--innodb-redo-log-capacity=8M",
                            "--sync-binlog=0"))
                    .toArray())
            .with(flags(ordinal).toArray());
    boolean isFirstStart = !Files.exists(folder.resolve("log"));
    node(ordinal).start(isFirstStart ? program.with("--init-file=" + account) : program);
  }

  Connection open(int ordinal) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://%s/?allowPublicKeyRetrieval=true&connectTimeout=3000&socketTimeout=90000"
            .formatted(address(ordinal)),
        "root",
        PASSWORD);
  }

  /** Returns the last column of the first row of the last statement. */
  String sql(int ordinal, String... statements) {
    try (Connection connection = open(ordinal);
        Statement statement = connection.createStatement()) {
      String value = "";
      for (String each : statements) {
        if (statement.execute(each) && statement.getResultSet().next()) {
          ResultSet row = statement.getResultSet();
          value = row.getString(row.getMetaData().getColumnCount());
        }
      }
      return value;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  boolean writeTo(int ordinal, String note) {
    sql(ordinal, "INSERT INTO shop.writes (note) VALUES ('" + note + "')");
    return true;
  }

  @Override
  boolean write() {
    return writeTo(primary().orElse(0), "steady");
  }
}
