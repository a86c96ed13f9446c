package io.kbguard.cluster.inject;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class InjectorTest {
  private static final Injector INJECTOR =
      new Injector(new InjectionSettings("kbguard:1", List.of(), true));
  private static final String HEAD =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: store-1.0.0, labels: {kbguard.io/inject: "true"}, annotations: {}}
      spec:
        fromTheFuture: [kept]
        configs: [{name: config, template: store-config, volumeName: config}]
        vars:
          - {name: PODS, valueFrom: {componentVarRef: {podFQDNs: Required}}}
      """;
  private static final String ZOOKEEPER =
      HEAD
          + """
            runtime:
              containers:
                - {name: exporter, command: [export]}
                - name: server
                  command: [/scripts/start.sh]
                  securityContext: {runAsUser: 1001, runAsNonRoot: true, readOnlyRootFilesystem: true}
                  volumeMounts:
                    - {name: data, mountPath: /data}
                    - {name: config, mountPath: /conf/zoo.cfg, subPath: zoo.cfg}
          """;
  private static final String ETCD =
      HEAD
          + """
              - {name: DATA_DIR, value: /var/etcd/data}
              - {name: CONFIG_FILE_PATH, value: /var/etcd/etcd.conf}
            tls: {volumeName: tls, mountPath: /tls, caFile: ca.pem, certFile: cert.pem, keyFile: key.pem}
            lifecycleActions:
              memberJoin: {preCondition: RuntimeReady, exec: {container: server, command: [/bin/bash, -c, add]}}
            runtime:
              volumes: [{name: tools, emptyDir: {}}]
              containers:
                - name: server
                  command: [/bin/bash, /scripts/start.sh]
                  ports: [{containerPort: 2379}, {containerPort: 2380}]
                  volumeMounts: [{name: data, mountPath: /var/etcd}, {name: tools, mountPath: /bin}]
          """;

  private static JsonNode yaml(String text) throws SyntaxException {
    return JsonTrees.toJson(Documents.read(text).get(0));
  }

  private static JsonNode inject(String text) throws Exception {
    return INJECTOR.definition(yaml(text), List.of());
  }

  private static StepContainer step(JsonNode definition) {
    return StepContainer.in(definition.at("/spec/runtime")).orElseThrow();
  }

  @Test
  void wrapsZooKeepersOwnContainerAndRunsAsItsUser() throws Exception {
    JsonNode injected = inject(ZOOKEEPER);
    JsonNode server = injected.at("/spec/runtime/containers/1");

    assertThat(server.at("/env/0")).isEqualTo(yaml("{name: ZOOCFGDIR, value: /data/kbguard}"));
    assertThat(server.path("command").valueStream().map(JsonNode::asString))
        .startsWith("/bin/sh", "-c")
        .endsWith("/conf/zoo.cfg", "/scripts/start.sh");
    assertThat(step(injected).json().path("securityContext"))
        .isEqualTo(server.path("securityContext"));
    assertThat(injected.at("/spec/runtime/containers/0"))
        .isEqualTo(yaml("{name: exporter, command: [export]}"));
  }

  @Test
  void replacesEtcdsActionsAndMountsNeitherTlsNorScratchVolumes() throws Exception {
    JsonNode injected = inject(ETCD);

    assertThat(injected.at("/spec/podManagementPolicy").asString()).isEqualTo("Parallel");
    assertThat(injected.at("/spec/lifecycleActions/memberJoin").has("preCondition")).isFalse();
    assertThat(injected.at("/spec/lifecycleActions/memberLeave/exec/command/2").asString())
        .contains("member remove");
    assertThat(step(injected).json().path("volumeMounts").findValuesAsString("name"))
        .containsExactly("data", "kbguard-permit");
    assertThat(step(injected).tlsFiles())
        .containsExactly("/tls/ca.pem", "/tls/cert.pem", "/tls/key.pem");
  }

  @ParameterizedTest
  @ValueSource(strings = {ZOOKEEPER, ETCD})
  void isIdempotentAndRestoresWhatAnotherVersionWrote(String source) throws Exception {
    JsonNode injected = inject(source);
    JsonNode older =
        JsonMapper.shared()
            .readTree(
                injected
                    .toString()
                    .replace("kbguard:1", "kbguard:0")
                    .replace("kbguard: ", "older: "));

    assertThat(injected.at("/spec/fromTheFuture/0").asString()).isEqualTo("kept");
    assertThat(injected.toString()).doesNotContain("$$");
    assertThat(INJECTOR.definition(injected, List.of())).isEqualTo(injected);
    assertThat(Injector.restore(yaml(source), older)).isEqualTo(older);
    assertThat(Injector.restore(injected, older)).isEqualTo(older);
  }

  @ParameterizedTest
  @ValueSource(strings = {ZOOKEEPER, ETCD})
  void aStepOfALaterVersionIsNeitherAdmittedNorRestored(String source) throws Exception {
    JsonNode later = inject(source);
    step(later).with("--format-version", "2");

    assertThatThrownBy(() -> INJECTOR.definition(later, List.of()))
        .hasMessageContaining("has version 2");
    assertThatThrownBy(() -> Injector.restore(yaml(source), later))
        .hasMessageContaining("has version 2");
  }

  @Test
  void annotationsOverrideWhatIsFound() throws Exception {
    JsonNode injected =
        inject(
            ZOOKEEPER.replace(
                "annotations: {}",
                "annotations: {kbguard.io/data-dir: /data/zk, kbguard.io/run-as-user: '7'}"));

    assertThat(step(injected).option("--home")).isEqualTo("/data/zk/kbguard");
    assertThat(step(injected).json().at("/securityContext/runAsUser").asInt()).isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          zookeeper | command: [/scripts/start.sh] | args: [start]                                   | no `command` to wrap
          zookeeper | command: [/scripts/start.sh] | command: [zkServer.sh, --config, /conf, start]  | a config of its own
          zookeeper | 'runAsUser: 1001, '          | ''                                              | kbguard.io/run-as-user
          zookeeper | podFQDNs                     | podNames                                        | no variable lists the pods
          zookeeper | zoo.cfg                      | other.cfg                                       | kbguard.io/engine
          etcd      | {name: tools, emptyDir: {}}  | {name: data, emptyDir: {}}                      | not on a persistent volume
          etcd      | /var/etcd/data               | /var/etcd                                       | the root of its volume
          etcd      | [/bin/bash, /scripts/start.sh] | [etcd]                                        | not started by a bash script
          etcd      | /scripts/start.sh            | -c, exec etcd --initial-cluster-state=new       | always sets
          etcd      | CONFIG_FILE_PATH             | CONFIG                                          | kbguard.io/config-file
          etcd      | memberJoin                   | switchover                                      | no `exec` memberJoin
          """)
  void refusesWithTheReason(String engine, String text, String replacement, String reason) {
    String source = (engine.equals("etcd") ? ETCD : ZOOKEEPER).replace(text, replacement);

    assertThatThrownBy(() -> inject(source))
        .isInstanceOf(InjectionException.class)
        .hasMessageContaining(reason);
  }

  private static JsonNode injectWithZooCfg(String definition, String line) throws Exception {
    String configMap =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: store-config}, data: {zoo.cfg:"
            + " \"dataDir=/data\\n"
            + "%s\"}}";
    return INJECTOR.definition(
        yaml(definition), List.of(new Resource(Documents.read(configMap.formatted(line)).get(0))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "reconfigEnabled = False", "# reconfigEnabled=true"})
  void refusesAZooKeeperWithStaticMembers(String line) throws Exception {
    assertThatThrownBy(() -> injectWithZooCfg(ZOOKEEPER, line))
        .isInstanceOf(InjectionException.class)
        .hasMessageContaining("does not set reconfigEnabled=true");

    String joining = ZOOKEEPER + "  lifecycleActions: {memberJoin: {exec: {command: [add]}}}\n";
    assertThat(step(injectWithZooCfg(joining, line)).option("--home")).isEqualTo("/data/kbguard");
  }

  @ParameterizedTest
  @ValueSource(strings = {"reconfigEnabled=true", "reconfigEnabled = {{ .RECONFIG }}"})
  void injectsAZooKeeperThatMayReconfigureItself(String line) throws Exception {
    assertThat(step(injectWithZooCfg(ZOOKEEPER, line)).option("--home")).isEqualTo("/data/kbguard");
  }

  @Test
  void aPatternOptsInUnlessTheLabelSaysNo() throws Exception {
    InjectionSettings settings = new InjectionSettings("kbguard:1", List.of("store-"), true);

    assertThat(settings.wants(yaml(ZOOKEEPER.replace("kbguard.io/inject", "other")))).isTrue();
    assertThat(settings.wants(yaml(ZOOKEEPER.replace("\"true\"", "\"false\"")))).isFalse();
    assertThat(new InjectionSettings("kbguard:1", List.of("store-"), false).wants(yaml(ZOOKEEPER)))
        .isFalse();
  }

  @Test
  void givesEveryReleaseOfAMatchingVersionTheImage() throws Exception {
    String version =
        "spec: {compatibilityRules: [{compDefs: [store], releases: [a]}], releases: [{images: {x:"
            + " a}}, {images: {x: b}}]}";
    List<JsonNode> definitions = List.of(inject(ZOOKEEPER));

    assertThat(Injector.version(yaml(version), definitions).findValuesAsString("kbguard-join"))
        .containsExactly("kbguard:1", "kbguard:1");
    assertThat(
            Injector.version(yaml(version.replace("store", "other")), definitions)
                .findValues("kbguard-join"))
        .isEmpty();
  }
}
