package io.kbguard.cluster.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.EngineType;
import io.kbguard.rules.engine.EngineEvidence;
import io.kbguard.rules.model.Definition;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HadoopTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          base | hdfs namenode -format; exec hdfs --config /conf namenode | 1 | NAME_NODE
          base | /opt/bin/hdfs journalnode | 1 | JOURNAL_NODE
          base | java org.apache.hadoop.hdfs.server.datanode.DataNode | 1 | DATA_NODE
          hadoop-datanode | /start | 1 | DATA_NODE
          hadoop | /start | 9870 | NAME_NODE
          hadoop | hdfs namenode -format; yarn nodemanager | 8042 |
          timeseries | timeseries datanode start | 9864 |
          """)
  void daemonIsKnownFromCommandImageOrPort(
      String image, String script, int port, EngineType expected) {
    Definition definition =
        Given.definition(
            "{runtime: {containers: [{name: c, image: %s, command: [sh, -c, '%s'], ports: [{containerPort: %d}]}]}}"
                .formatted(image, script, port));

    assertThat(Hadoop.daemonIn(EngineEvidence.of(definition, definition.containers().get(0))))
        .isEqualTo(Optional.ofNullable(expected));
  }
}
