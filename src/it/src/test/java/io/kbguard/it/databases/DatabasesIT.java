package io.kbguard.it.databases;

import io.kbguard.it.guard.GuardedApiServer;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * The guards of the databases, through a real API server and against real servers. Every pod is
 * Ready and keeps its role throughout, so only the engine's own word can lead to a denial.
 */
class DatabasesIT {
  private static ApiServer api;
  private static KbguardServer server;

  @BeforeAll
  static void start() {
    api = GuardedApiServer.start();
    server = KbguardServer.start(api, "--audit-every=0s").guarding();
  }

  @AfterAll
  static void stop() {
    server.stop();
    api.close();
  }

  @Nested
  class OnRedis extends RedisCases {
    OnRedis() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }

  @Nested
  class OnRedisCluster extends RedisClusterCases {
    OnRedisCluster() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }

  @Nested
  class OnPatroni extends PatroniCases {
    OnPatroni() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }

  @Nested
  class OnMongoDb extends MongoDbCases {
    OnMongoDb() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }

  @Nested
  class OnKafka extends KafkaCases {
    OnKafka() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }

  @Nested
  class OnMySql extends MySqlCases {
    OnMySql() {
      super(DatabasesIT.api, DatabasesIT.server, new MySqlServers.SemiSynchronous(false));
    }
  }

  @Nested
  @Tag("long")
  class OnMariaDb extends MySqlCases {
    OnMariaDb() {
      super(DatabasesIT.api, DatabasesIT.server, new MySqlServers.SemiSynchronous(true));
    }
  }

  @Nested
  @Tag("long")
  class OnGroupReplication extends MySqlGroupCases {
    OnGroupReplication() {
      super(DatabasesIT.api, DatabasesIT.server, new GroupReplicationServers());
    }
  }

  @Nested
  class OnGalera extends MySqlGroupCases {
    OnGalera() {
      super(DatabasesIT.api, DatabasesIT.server, new GaleraServers());
    }
  }

  @Nested
  class OnRabbitMq extends RabbitMqCases {
    OnRabbitMq() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }

  @Nested
  class OnOpenSearch extends OpenSearchCases {
    OnOpenSearch() {
      super(DatabasesIT.api, DatabasesIT.server);
    }
  }
}
