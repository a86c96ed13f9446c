package io.kbguard.it.pods;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Scratch;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PodRunnerIT {
  private static final String NAMESPACE = "pod-runner";
  private static final ApiServer API = ApiServer.shared();
  private static PodRunner runner;

  @BeforeAll
  static void start() {
    API.kubectl("create", "namespace", NAMESPACE).orFail();
    runner = new PodRunner(API.client(), NAMESPACE, Scratch.folder("pods"));
  }

  @AfterAll
  static void stop() {
    runner.close();
  }

  @Test
  void givesAContainerItsVariablesFilesUserAndName() {
    apply(
        """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        data: {COLOUR: blue}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: account}
        stringData: {user: ada}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: one, annotations: {note: first}}
        spec:
          subdomain: all
          securityContext: {runAsUser: 1001}
          volumes:
            - {name: settings, configMap: {name: settings}}
            - name: own
              downwardAPI: {items: [{path: note, fieldRef: {fieldPath: "metadata.annotations['note']"}}]}
          containers:
            - name: main
              image: base
              command: [sh, -c, 'echo "$(BOTH) $MIB `id -u` `hostname -f` `cat /etc/x/colour`"; exec sleep 600']
              resources: {limits: {memory: 64Mi}}
              envFrom: [{configMapRef: {name: settings}}]
              env:
                - {name: WHO, valueFrom: {secretKeyRef: {name: account, key: user}}}
                - {name: BOTH, value: $(WHO)-$(COLOUR)}
                - {name: MIB, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
              volumeMounts:
                - {name: settings, mountPath: /etc/x/colour, subPath: COLOUR}
                - {name: own, mountPath: /own}
        """);
    soon()
        .untilAsserted(
            () ->
                assertThat(runner.log("one", "main"))
                    .isEqualTo("ada-blue 64 1001 one.all.pod-runner.svc.cluster.local blue\n"));
    assertThat(runner.exec("one", "main", "touch", "/own/x").failure()).contains("Read-only");
    assertThat(runner.exec("one", "main", "cat", "/own/note").out()).isEqualTo("first");

    API.kubectl("-n", NAMESPACE, "annotate", "pod", "one", "note-").orFail();
    soon().until(() -> runner.exec("one", "main", "cat", "/own/note").orFail().out().isEmpty());
  }

  @Test
  void retriesAnInitContainerAndKeepsAClaimBeyondItsPod() {
    String manifests =
        """
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: two}
        spec:
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
          initContainers:
            - name: first
              image: base
              command: [sh, -c, 'echo run >>/data/runs; echo early >/dev/termination-log; test `wc -l </data/runs` -gt 1']
              volumeMounts: [{name: data, mountPath: /data}]
          containers:
            - {name: main, image: base, command: [sleep, "600"], readinessProbe: {exec: {command: ["true"]}}}
        """;
    apply(manifests);
    soon().until(() -> Readiness.isPodReady(pod("two")));
    ContainerStatus init = pod("two").getStatus().getInitContainerStatuses().get(0);
    assertThat(init.getRestartCount()).isOne();
    assertThat(init.getLastState().getTerminated().getMessage()).isEqualTo("early\n");

    runner.kill("two", "main");
    soon().until(() -> pod("two").getStatus().getContainerStatuses().get(0).getRestartCount() == 1);
    API.kubectl("-n", NAMESPACE, "delete", "pod", "two").orFail();
    apply(manifests);
    soon().until(() -> Readiness.isPodReady(pod("two")));
    assertThat(runner.volume("data").resolve("runs")).hasContent("run\nrun\nrun\n");

    API.kubectl("-n", NAMESPACE, "delete", "pod/two", "pvc/data").orFail();
    apply(manifests);
    soon().until(() -> Readiness.isPodReady(pod("two")));
    assertThat(runner.volume("data").resolve("runs")).hasContent("run\nrun\n");
  }

  private static ConditionFactory soon() {
    return await().atMost(Duration.ofMinutes(1));
  }

  private static void apply(String manifests) {
    API.kubectlWithInput(manifests, "-n", NAMESPACE, "apply", "--validate=false", "-f", "-")
        .orFail();
  }

  private static Pod pod(String name) {
    return API.client().pods().inNamespace(NAMESPACE).withName(name).require();
  }
}
