package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.model.Definition;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecognitionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis          | image: redis:7
          redis          | image: own, command: [sh, -c, 'run="exec valkey-server x.conf"; eval $run']
          redis-sentinel | image: redis:7, args: [redis-server, x.conf, --sentinel]
          redis-sentinel | image: own, command: [redis-sentinel, x.conf]
          redis-sentinel | image: falkordb, command: [/start], ports: [{containerPort: 26379}]
          redis-cluster  | image: valkey, args: [--cluster-enabled, 'yes']
          patroni        | image: spilo-16, command: [/start], ports: [{containerPort: 8008}]
          patroni        | image: postgres, command: [patroni, /etc/patroni.yml]
          mongodb        | image: own, command: [syncer, --, mongod, --replSet, rs]
          kafka          | image: kafka:4, command: [/start], ports: [{containerPort: 9093}]
          mysql          | image: mariadb:11
          galera         | image: mariadb:11, args: [--wsrep-on=ON]
          rabbitmq       | image: rabbitmq:4-management
          opensearch     | image: elasticsearch:8, command: [/start], ports: [{containerPort: 9200}]
                         | image: redis_exporter
                         | image: twemproxy, ports: [{containerPort: 6379}]
                         | image: redis:7, command: [sh, -c, 'redis-cli -h redis-server-0 monitor']
                         | image: postgres:16, ports: [{containerPort: 5432}]
                         | image: pgbouncer, command: [sh, -c, 'curl patroni:8008']
                         | image: mongo, command: [mongos, --configdb, x], ports: [{containerPort: 27017}]
                         | image: mongodb_exporter
                         | image: kafka-exporter
                         | image: kafka:4, args: [connect-distributed.sh, x.properties]
                         | image: proxysql, ports: [{containerPort: 3306}]
                         | image: mysqld-exporter, command: [mysqld_exporter, --log.level=info]
                         | image: paxos-mysql, command: [mysqld, --cluster-info=a:1@1]
                         | image: opensearch-dashboards
                         | image: kibana
          """)
  void goesByWhatTheContainerRunsAndNotByItsName(String engine, String container) {
    Definition definition =
        Definitions.withSpec("{runtime: {containers: [{name: redis, " + container + "}]}}");
    EngineEvidence evidence = EngineEvidence.of(definition, definition.containers().get(0));
    assertThat(
            GuardedEngine.ALL.all().stream()
                .filter(each -> each.runsIn(evidence))
                .map(GuardedEngine::id))
        .containsExactlyElementsOf(Stream.ofNullable(engine).toList());
  }
}
