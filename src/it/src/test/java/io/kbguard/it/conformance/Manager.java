package io.kbguard.it.conformance;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Identity;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;

/** The real manager of KubeBlocks, with its CRDs and the accounts that its chart would create. */
final class Manager implements AutoCloseable {
  static final String NAMESPACE = "kb-system";

  private static final String ACCOUNTS =
      """
      {apiVersion: v1, kind: Namespace, metadata: {name: kb-system}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: kubeblocks, namespace: kb-system}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: kbagent, namespace: kb-system}}
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: kubeblocks-cluster-pod-role}
      rules: [{apiGroups: [""], resources: [events], verbs: [get, create, update]}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: kbagent}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubeblocks-cluster-pod-role}
      subjects: [{kind: ServiceAccount, name: kbagent, namespace: kb-system}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: kubeblocks}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
      subjects: [{kind: ServiceAccount, name: kubeblocks, namespace: kb-system}]
      """;

  private final Daemon process;

  Manager(ApiServer api, KubeBlocksRelease release, String toolsImage, Path log) {
    api.apply(ACCOUNTS).orFail();
    api.kubectl("apply", "--server-side", "--force-conflicts", "-R", "-f", release.crds()).orFail();
    api.kubectl("wait", "--for=condition=Established", "--timeout=2m", "crd", "--all").orFail();

    // Outside a pod, the manager would call its agents through a kubelet's port forwarding.
    Path account = Scratch.folder("manager");
    Scratch.write(account.resolve("token"), api.tokenOf(NAMESPACE, "kubeblocks"));
    Scratch.write(account.resolve("ca.crt"), Scratch.read(Identity.shared().certificate()));
    Scratch.write(account.resolve("namespace"), NAMESPACE);
    String health = "127.0.0.1:" + Scratch.freePort();
    process =
        Program.of(Tools.find("unshare"), "--mount", "sh", "-ec")
            .with(
                "mount -t tmpfs none /run; mkdir -p /run/secrets/kubernetes.io;"
                    + " ln -s \"$0\" /run/secrets/kubernetes.io/serviceaccount; exec \"$@\"")
            .with(account, release.manager(), "--extensions=false", "--metrics-bind-address=0")
            .with("--health-probe-bind-address=" + health, "--zap-time-encoding=iso8601")
            .env("KUBECONFIG", "")
            .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
            .env("KUBERNETES_SERVICE_PORT", api.port())
            .env("CM_NAMESPACE", NAMESPACE)
            .env("KUBEBLOCKS_TOOLS_IMAGE", toolsImage)
            .in(account)
            .start(log);
    HttpRequest.Builder ready = HttpRequest.newBuilder(URI.create("http://" + health + "/readyz"));
    process.awaitUntil(() -> Identity.shared().send(ready).statusCode() == 200);
  }

  @Override
  public void close() {
    process.close();
  }
}
