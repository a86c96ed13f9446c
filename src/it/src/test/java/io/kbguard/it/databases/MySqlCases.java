package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Component;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** MySQL or MariaDB with a primary and its replicas. */
abstract class MySqlCases extends DatabaseCases<MySqlServers> {
  MySqlCases(ApiServer api, KbguardServer kbguard, MySqlServers servers) {
    super(api, kbguard, servers);
  }

  @Test
  void replicaThatLagsIsNoCandidateAndMayBeMended() throws SQLException {
    Component db = deploy();
    try (Connection backup = servers.open(1);
        Statement lock = backup.createStatement()) {
      lock.execute("FLUSH TABLES WITH READ LOCK");
      servers.writeTo(0, "held back");
      db.switchover(0, 1).isDenied("candidate", "has not caught up");
      mayBeMended(db, 1);
    }
    db.switchover(0, 1).passes();
  }

  @Test
  @Order(LAST)
  void primaryWhoseReplicasAreAllCutOffStaysSinceItsLossCostsWrites() {
    Component db = deploy();
    db.evict(0).passes();
    servers.sql(1, "STOP REPLICA IO_THREAD");
    db.switchover(0, 1).isDenied("candidate", "its link to the primary is down");
    mayBeMended(db, 1);
    db.evict(0).passes();
    servers.sql(2, "STOP REPLICA IO_THREAD");
    servers.writeTo(0, "paid");
    staysUp(db, 0, "quorum", "its link to the primary is down");

    servers.node(0).kill();
    assertThat(servers.replicas())
        .allMatch(
            each ->
                servers
                    .sql(each, "SELECT COUNT(*) FROM shop.writes WHERE note = 'paid'")
                    .equals("0"));
  }
}
