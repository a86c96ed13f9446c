package io.kbguard.it.databases;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Group Replication or Galera. */
abstract class MySqlGroupCases extends DatabaseCases<MySqlGroup> {
  MySqlGroupCases(ApiServer api, KbguardServer kbguard, MySqlGroup servers) {
    super(api, kbguard, servers);
  }

  private int secondary() {
    return (servers.primary().orElse(0) + 1) % 3;
  }

  @Test
  void memberThatIsCatchingUpKeepsTheOthersUp() throws SQLException {
    int slow = secondary();
    Component db = deploy();
    try (Connection backup = servers.open(slow);
        Statement lock = backup.createStatement()) {
      lock.execute("FLUSH TABLES WITH READ LOCK");
      servers.write();
      db.evict((slow + 1) % 3)
          .isDenied("quorum", "1 of 3 voters, 2 needed", db.pod(slow) + " has not caught up");
      mayBeMended(db, slow);
    }
    db.restart().isAllowed();
    db.scaleIn(2).isAllowed("1 voter");
  }

  @Test
  @Order(LAST)
  void memberThatIsOutKeepsTheOthersUpSinceTheLossOfOneCostsTheQuorum() {
    int out = secondary();
    int other = (out + 1) % 3;
    int last = (out + 2) % 3;
    Component db = deploy();
    servers.leave(out);
    Call.areDenied(
        List.of(
            db.evict(other), db.evict(last), db.restart().call(), db.rebuild(other, true).call()),
        "quorum",
        db.pod(out) + " is not serving");
    mayBeMended(db, out);

    servers.node(other).kill();
    servers.await(last, () -> servers.hasLostQuorum(last));
    db.rebuild(out, true).isDenied("no-quorum");
  }
}
