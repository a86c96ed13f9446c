package io.kbguard.it.guard;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import java.util.stream.Stream;

/** Starts an API server with KubeBlocks' kinds, and the users that the guards' tests act as. */
public final class GuardedApiServer {
  private static final String USERS =
      """
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: writer}
      rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, create, patch, delete]}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: overrider}
      rules: [{apiGroups: [apps.kubeblocks.io], resources: [clusters], verbs: [override]}]
      """;

  private GuardedApiServer() {}

  public static ApiServer start() {
    ApiServer api = ApiServer.bare();
    api.installCrds(Crd.values());
    api.apply(USERS).orFail();
    bind(
        api,
        "writer",
        "--user=developer",
        "--user=operator",
        "--user=" + Call.MANAGER,
        "--user=" + Call.STATEFUL_SET_CONTROLLER);
    bind(api, "overrider", "--user=operator");
    return api;
  }

  private static void bind(ApiServer api, String role, String... users) {
    api.kubectl(
            Stream.concat(
                    Stream.of("create", "clusterrolebinding", role, "--clusterrole", role),
                    Stream.of(users))
                .toArray())
        .orFail();
  }
}
