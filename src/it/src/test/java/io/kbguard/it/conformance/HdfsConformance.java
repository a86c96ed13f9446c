package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.Image;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The DataNode scale-in of kubeblocks#9912. The addon of that report is not among upstream's, so
 * this one is the suite's own. Its memberLeave also fails until the DataNode is decommissioned.
 */
class HdfsConformance {
  private static final String NAME_NODE = "demo-namenode-0";

  @RegisterExtension final Scenario scenario = new Scenario();

  private static Image hadoop(String name) {
    Path target = Tools.ROOT.resolve("src/it/target");
    Image image =
        Image.base()
            .bind("/opt/hadoop/classes", target.resolve("test-classes"))
            .script("/usr/local/bin/hdfs", Json.resource(HdfsConformance.class, "hdfs"));
    for (String jar : Scratch.read(target.resolve("hdfs.classpath")).split(File.pathSeparator)) {
      image = image.bind("/opt/hadoop/lib/" + Path.of(jar).getFileName(), Path.of(jar));
    }
    return image;
  }

  private Deployed withFiles(ControlPlane plane, int dataNodes) {
    plane.api().apply(Json.resource(HdfsConformance.class, "hdfs.yaml")).orFail();
    Deployed cluster = scenario.namespace(plane, HdfsConformance::hadoop);
    cluster.createCluster(
        """
        componentSpecs:
          - {name: namenode, componentDef: hdfs-namenode, replicas: 1, volumeClaimTemplates: [%1$s]}
          - {name: datanode, componentDef: hdfs-datanode, replicas: %2$d, volumeClaimTemplates: [%1$s]}
        """
            .formatted(Deployed.claim("data"), dataNodes));
    cluster.awaitPhase("Running");
    Patience.untilAsserted(
        "the DataNodes", () -> assertThat(order(cluster, "report").split(",")).hasSize(dataNodes));
    IntStream.range(0, 4).forEach(file -> order(cluster, "write /file-" + file + " 3"));
    return cluster;
  }

  private static String order(Deployed cluster, String words) {
    String reply = cluster.runner().exec(NAME_NODE, "client", "hdfs", "order", words).text();
    assertThat(reply).as(words).startsWith("done ");
    return reply;
  }

  @Test
  void aScaleInBelowTheReplicationFactorHangsWithoutKbguard() {
    Deployed cluster = withFiles(ControlPlane.unguarded(), 3);
    OpsRequest scaleIn = OpsRequest.scale(cluster, "datanode", -1).send();
    Patience.until(
        "the decommission", () -> order(cluster, "report").contains("Decommission In Progress"));
    // The NameNode looks at the leaver every second.
    Patience.throughout(
        "it hangs",
        Duration.ofSeconds(30),
        () -> {
          assertThat(order(cluster, "report")).contains("Decommission In Progress");
          assertThat(scaleIn.phase()).isEqualTo("Running");
        });
  }

  @Test
  void onlyAScaleInThatCanFinishPassesWithKbguard() {
    Deployed cluster = withFiles(ControlPlane.guarded(), 4);
    OpsRequest.scale(cluster, "datanode", -1).awaitAdmissible();
    order(cluster, "-safemode enter");
    assertThat(OpsRequest.scale(cluster, "datanode", -1).denial()).contains("[safe-mode]");
    order(cluster, "-safemode leave");

    OpsRequest.scale(cluster, "datanode", -1).run();
    Patience.until("the end of the pod", () -> !cluster.pods().containsKey("demo-datanode-3"));
    for (int file = 0; file < 4; file++) {
      assertThat(order(cluster, "locate /file-" + file))
          .contains("datanode-0", "datanode-1", "datanode-2");
    }
    assertThat(OpsRequest.scale(cluster, "datanode", -1).denial()).contains("[replication]");
  }
}
