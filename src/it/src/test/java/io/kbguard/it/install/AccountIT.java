package io.kbguard.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Chart;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.Result;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the chart's account can write, under an admission policy and where there is none. */
class AccountIT {
  private static final String POD =
      """
      ---
      apiVersion: v1
      kind: Pod
      metadata: {namespace: %s, name: %s, labels: {%s}}
      spec: {containers: [{name: main, image: example.invalid/main}]}
      """;
  private static final String OTHERS =
      """
      ---
      apiVersion: workloads.kubeblocks.io/v1
      kind: InstanceSet
      metadata: {name: store}
      spec: {replicas: 3, selector: {}, template: {}}
      ---
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentVersion
      metadata: {name: store}
      spec:
        compatibilityRules: [{compDefs: [store-], releases: [only]}]
        releases: [{name: only, serviceVersion: 1.0.0, images: {main: main}}]
      ---
      apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata: {namespace: kube-system, name: kube-scheduler}
      """;
  private static final String LEASE =
      """
      apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata: {namespace: %s, name: %s, labels: {app.kubernetes.io/managed-by: kbguard}}
      """;
  private static final String LIMITS = ".*AdmissionPolicy(Binding)?|ValidatingWebhookConfiguration";
  private static ApiServer api;

  @BeforeAll
  static void install() {
    api = ApiServer.bare();
    api.installCrds(Crd.values());
    api.kubectl("create", "namespace", Chart.NAME).orFail();
    api.apply(
            POD.formatted("default", "member", "app.kubernetes.io/managed-by: kubeblocks")
                + POD.formatted("default", "injected", "kbguard.io/injected: 'true'")
                + POD.formatted("default", "opted-in", "kbguard.io/inject: 'true'")
                + POD.formatted("default", "opted-out", "kbguard.io/inject: 'false'")
                + POD.formatted("kube-system", "dns", "")
                + OTHERS)
        .orFail();
    api.apply(Chart.render("{}").manifests("ServiceAccount|ClusterRole(Binding)?")).orFail();
  }

  @AfterAll
  static void stop() {
    api.close();
  }

  private static Result write(String input, String command, String... patch) {
    Stream<String> flags =
        Stream.of("--as=system:serviceaccount:kbguard:kbguard", "--dry-run=server");
    return api.kubectlWithInput(
        input,
        Stream.of(Stream.of(command.split(" ")), Stream.of(patch), flags)
            .flatMap(each -> each)
            .toArray());
  }

  private static Result write(String command) {
    return write("", command);
  }

  private static Result set(String object, String path, String json) {
    return write(
        "",
        "patch --type=json " + object,
        "--patch=[{\"op\": \"add\", \"path\": \"%s\", \"value\": %s}]".formatted(path, json));
  }

  private static void assertRefused(Result result) {
    assertThat(result.failure()).containsAnyOf("kbguard may", ".account.kbguard.io");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.34.0", "1.28.0"})
  void itWritesOnlyWhatIsItsBusiness(String kubernetes) {
    String limits =
        Chart.render("{rules: {mode: off}, guards: {mode: off}}", "--kube-version=" + kubernetes)
            .manifests(LIMITS);
    assertThat(limits).isNotEmpty();
    api.apply(limits).orFail();
    try {
      await().atMost(Duration.ofMinutes(1)).untilAsserted(AccountIT::assertOthersAreRefused);
      assertItsOwnPass();
      if (!kubernetes.equals("1.28.0")) {
        assertOnlyTheBundleOfAWebhookIsItsOwn();
      }
    } finally {
      api.kubectlWithInput(limits, "delete", "-f", "-").orFail();
      await().atMost(Duration.ofMinutes(1)).until(() -> write("delete pod/opted-out").succeeded());
    }
  }

  private static void assertOthersAreRefused() {
    assertRefused(write("delete -n kube-system pod/dns"));
    assertRefused(write("delete pod/opted-out"));
    assertRefused(write("annotate pod/opted-out a=b"));
    assertRefused(write("label -n kube-system pod/dns kbguard.io/injected=true"));
    assertRefused(set("pod/member", "/spec/containers/0/image", "\"other\""));
    assertRefused(set("instanceset/store", "/spec/replicas", "0"));
    assertRefused(
        set("instanceset/store", "/spec/template/metadata", "{\"labels\": {\"a\": \"b\"}}"));
    assertRefused(set("componentversion/store", "/spec/releases/0/images/main", "\"other\""));
    assertRefused(write(LEASE.formatted("kube-system", "kube-scheduler"), "replace -f -"));
    assertRefused(write(LEASE.formatted("kube-node-lease", "node"), "create -f -"));
  }

  private static void assertItsOwnPass() {
    write("annotate pod/member pod/injected pod/opted-in a=b").orFail();
    write("delete pod/member pod/injected pod/opted-in").orFail();
    write("annotate instanceset/store a=b").orFail();
    set("instanceset/store", "/spec/podManagementPolicy", "\"Parallel\"").orFail();
    set("componentversion/store", "/spec/releases/0/images/kbguard-join", "\"kbguard\"").orFail();
    write(LEASE.formatted("default", "kbguard-store"), "create -f -").orFail();
    api.kubectl("delete", "pod/opted-out", "--dry-run=server").orFail();
  }

  private static void assertOnlyTheBundleOfAWebhookIsItsOwn() {
    String own = "mutatingwebhookconfiguration/kbguard";
    api.apply(Chart.render("{}").manifests("MutatingWebhookConfiguration")).orFail();
    set(own, "/webhooks/0/clientConfig/caBundle", "\"YQ==\"").orFail();
    assertRefused(set(own, "/webhooks/0/rules/0/resources/0", "\"secrets\""));
    assertRefused(set(own, "/webhooks/0/clientConfig/service/name", "\"other\""));
    api.kubectl("delete", own).orFail();
  }
}
