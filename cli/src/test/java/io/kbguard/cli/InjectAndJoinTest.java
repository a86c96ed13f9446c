package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InjectAndJoinTest {
  private static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: store}
      spec:
        labels: {a: "y", b: "0o17", c: "0555", d: "1:30", e: "", f: "two\\n\\tlines \\n", g: "null"}
        vars: [{name: PODS, valueFrom: {componentVarRef: {podFQDNs: Required}}}]
        runtime:
          containers:
            - name: server
              command: [/start]
              volumeMounts: [{name: data, mountPath: /data}, {name: config, mountPath: /conf/zoo.cfg}]
      """;

  @TempDir private Path folder;

  private Run inject(String text) throws IOException {
    return Run.of(
        "inject",
        Files.writeString(folder.resolve("addon.yaml"), text).toString(),
        "--inject",
        "store",
        "--image",
        "kbguard:1");
  }

  @Test
  void injectKeepsStringsThatLookLikeSomethingElse() throws Exception {
    Run run = inject(DEFINITION);

    assertThat(run.status()).isZero();
    Node spec = Documents.read(run.out()).get(0).get("spec");
    assertThat(spec.get("labels").fields())
        .allMatch(Node::isString)
        .map(Node::text)
        .containsExactly("y", "0o17", "0555", "1:30", "", "two\n\tlines \n", "null", "true");
    assertThat(spec.each("runtime", "initContainers").map(each -> each.get("image").text()))
        .containsExactly("kbguard:1");
  }

  @Test
  void injectPrintsNothingButTheReasonWhenItRefuses() throws Exception {
    Run run = inject(DEFINITION.replace("command", "args"));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("ComponentDefinition store", "no `command` to wrap");
  }

  @Test
  void injectNamesTheLineOfBrokenInput() throws Exception {
    Run run = inject("kind: Pod\nspec: [");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("addon.yaml: line 2");
  }

  @Test
  void joinTakesTheOptionsThatAnEngineDeclares() {
    Run run = Run.of("join", "--engine=etcd", "--peer-port=high");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("--peer-port", "'high' is not an int");
    assertThat(Run.of("help", "join").out()).contains("--staged-backup=DIR", "etcd, pravega");
  }

  @Test
  void aFailedJoinReachesTheTerminationMessage() throws Exception {
    Path message = Files.createFile(folder.resolve("termination-log"));

    Run run =
        Run.of(
            "join",
            "--engine=zookeeper",
            "--pod=zk-0",
            "--peers-var=NOT_SET_ANYWHERE",
            "--config-file=zoo.cfg",
            "--home=" + folder,
            "--termination-log=" + message);

    assertThat(run.status()).isEqualTo(2);
    assertThat(message)
        .content()
        .contains("NOT_SET_ANYWHERE", "lists no pods")
        .isEqualTo(run.err());
  }
}
