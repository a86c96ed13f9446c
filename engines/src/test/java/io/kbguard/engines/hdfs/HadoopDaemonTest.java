package io.kbguard.engines.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.engines.Definitions;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.model.Definition;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HadoopDaemonTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          base | hdfs namenode -format; exec hdfs --config /conf namenode | 1 | hdfs-namenode
          base | /opt/bin/hdfs journalnode | 1 | hdfs-journalnode
          base | java org.apache.hadoop.hdfs.server.datanode.DataNode | 1 | hdfs-datanode
          hadoop-datanode | /start | 1 | hdfs-datanode
          hadoop | /start | 9870 | hdfs-namenode
          hadoop | hdfs namenode -format; yarn nodemanager | 8042 |
          timeseries | timeseries datanode start | 9864 |
          """)
  void daemonIsKnownFromCommandImageOrPort(String image, String script, int port, String expected) {
    Definition definition =
        Definitions.withSpec(
            "{runtime: {containers: [{name: c, image: %s, command: [sh, -c, '%s'], ports: [{containerPort: %d}]}]}}"
                .formatted(image, script, port));

    assertThat(
            HadoopDaemon.in(EngineEvidence.of(definition, definition.containers().get(0)))
                .map(HadoopDaemon::id))
        .isEqualTo(Optional.ofNullable(expected));
  }
}
