package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.safety.DenialReason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckCommandTest {
  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          check | name a Cluster, or give both --engine and --members
          check db --engine etcd | give only one of a name, -A, --node
          check db -A | give only one of a name, -A, --node
          check -A --plan restart | --plan needs a name
          check --node a --ops - | --ops needs the name of a Cluster
          check --node a -n b | --node takes no namespace
          check db --ops - --plan restart | give either --ops or --plan
          check db --plan reboot | `reboot` is none of restart
          check -A --watch --wait | give either --watch or --wait
          check --engine abacus --members a:1 | `abacus` is none of zookeeper, etcd
          check --engine etcd --members http://a:1 | `http://a:1` is not of the form HOST:PORT
          check --engine etcd --members a:70000 | `a:70000` is not of the form HOST:PORT
          check --engine etcd --members a:1 --plan evict=a:2 | `a:2` is not one of the members a:1
          check --engine etcd --members a:1 --plan add=0 | `add=0` is none of restart
          check --engine hdfs-journalnode --members a:1 | needs --namenodes
          check --engine etcd --members a:1 --tls one.pem | --tls takes one or three files
          check db --wait soon | 'soon' is not a length of time
          check db --kubeconfig nowhere | --kubeconfig: cannot read nowhere
          """)
  void misuseIsRefusedBeforeAnythingIsDialled(String arguments, String complaint) {
    Run run = Run.of(arguments.split(" "));

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(complaint);
  }

  @Test
  void optionThatAnEngineDeclaresIsTaken() {
    Run run =
        Run.of("check", "--engine", "hdfs-datanode", "--members", "a:1", "--namenodes", "b:x");

    assertThat(run.err()).contains("`b:x` is not of the form HOST:PORT");
  }

  @Test
  void requestForAnotherClusterIsRefused() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("ops.yaml"), "{kind: OpsRequest, spec: {clusterName: other}}");

    Run run = Run.of("check", "db", "--ops", file.toString());

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("has the clusterName `other`, not `db`");
  }

  @Test
  void unknownContextIsNotReplacedByTheCurrentOne() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("config"),
            """
            current-context: prod
            contexts: [{name: prod, context: {cluster: c}}]
            clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]\
            """);

    Run run = Run.of("check", "db", "--kubeconfig", file.toString(), "--context", "test");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("no context test");
  }

  @ParameterizedTest
  @ValueSource(strings = {"zookeeper", "etcd", "hdfs"})
  void membersThatNeverAnswerAreNotCalledSafe(String engine) throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + mute.getLocalPort();

      Run run =
          Run.of(
              "check",
              "--engine",
              engine,
              "--members",
              address,
              "--plan",
              "add=1",
              "--probe-timeout",
              "100ms",
              "-o",
              "json");

      assertThat(run.status()).isEqualTo(2);
      assertThat(run.json().path("safe").asBoolean()).isFalse();
      assertThat(run.json().at("/ensembles/0/bears").isNull()).isTrue();
    }
  }

  @Test
  void runbookHasSectionForEachReason() throws IOException {
    List<String> sections =
        Files.readAllLines(Run.inRepository("docs/runbook.md")).stream()
            .filter(line -> line.startsWith("### "))
            .toList();

    assertThat(sections)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(DenialReason.values()).map(reason -> "### `" + reason.id() + "`").toList());
  }
}
