package io.kbguard.cluster.plan;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kbguard.cluster.admission.AccessReviews;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Finds out which accounts are those of KubeBlocks' manager, wherever that is installed. */
public final class ManagerAccounts {
  private static final Pattern ACCOUNT = Pattern.compile("system:serviceaccount:([a-z0-9-]+):(.+)");
  private static final Set<String> STATEFUL_SET_CONTROLLERS =
      Set.of(
          "system:serviceaccount:kube-system:statefulset-controller",
          "system:kube-controller-manager");

  private final Api api;
  private final Set<String> named;
  private final Cache<String, Boolean> lastFound =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  /** {@code named} are taken for the manager as they are. */
  public ManagerAccounts(Api api, Set<String> named) {
    this.api = api;
    this.named = named;
  }

  /**
   * Whether a pod's deletion by this user is a step of a roll. That only adds a check, so it is
   * enough that the account looks like the manager's.
   */
  public boolean rollsPods(String user) {
    if (named.contains(user) || STATEFUL_SET_CONTROLLERS.contains(user)) {
      return true;
    }
    Matcher account = ACCOUNT.matcher(user);
    if (!account.matches()) {
      return false;
    }
    // KubeBlocks' chart names the account after the release, unless the user names it.
    boolean found =
        account.group(2).matches("(.*-)?kubeblocks")
            || Boolean.TRUE.equals(lastFound.getIfPresent(user))
            || Api.ifAllowed(() -> api.list(Api.DEPLOYMENTS, account.group(1), Map.of()))
                .orElse(List.of())
                .stream()
                .anyMatch(deployment -> isManagerUnder(deployment, account.group(2)));
    lastFound.put(user, found);
    return found;
  }

  /** The same from memory alone. An account that was never looked up may be the manager's. */
  public boolean mayRollPods(String user) {
    return named.contains(user)
        || STATEFUL_SET_CONTROLLERS.contains(user)
        || (ACCOUNT.matcher(user).matches() && !Boolean.FALSE.equals(lastFound.getIfPresent(user)));
  }

  /**
   * Whether a write is the manager's, and so may go unjudged. Anyone can name an account, so it
   * must also hold a right that a tenant lacks: to write the status of InstanceSets in every
   * namespace.
   */
  boolean isBehind(AdmissionRequest request) {
    return named.contains(request.user())
        || (rollsPods(request.user())
            && AccessReviews.allows(
                api,
                request,
                AccessReviews.action("patch", Api.WORKLOADS).withSubresource("status").build()));
  }

  /** Whether a user is the manager by the settings, which takes no read. */
  public boolean isNamed(String user) {
    return named.contains(user);
  }

  private static boolean isManagerUnder(JsonNode deployment, String account) {
    return deployment
            .at("/spec/template/spec/serviceAccountName")
            .asString("default")
            .equals(account)
        && (KubeBlocksMetadata.label(deployment, "app.kubernetes.io/name").equals("kubeblocks")
            || KubeBlocksMetadata.label(deployment, "helm.sh/chart")
                .matches("kubeblocks-v?[0-9].*"));
  }
}
