package io.kbguard.rules.model;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of object that make up an addon, and those that its users write. */
public enum ResourceKind {
  COMPONENT_DEFINITION("apps.kubeblocks.io", "v1", "ComponentDefinition"),
  COMPONENT_VERSION("apps.kubeblocks.io", "v1", "ComponentVersion"),
  CLUSTER_DEFINITION("apps.kubeblocks.io", "v1", "ClusterDefinition"),
  SHARDING_DEFINITION("apps.kubeblocks.io", "v1", "ShardingDefinition"),
  SIDECAR_DEFINITION("apps.kubeblocks.io", "v1", "SidecarDefinition"),
  PARAMETERS_DEFINITION("parameters.kubeblocks.io", "v1alpha1", "ParametersDefinition"),
  PARAM_CONFIG_RENDERER("parameters.kubeblocks.io", "v1alpha1", "ParamConfigRenderer"),
  ACTION_SET("dataprotection.kubeblocks.io", "v1alpha1", "ActionSet"),
  BACKUP_POLICY_TEMPLATE("dataprotection.kubeblocks.io", "v1alpha1", "BackupPolicyTemplate"),
  OPS_DEFINITION("operations.kubeblocks.io", "v1alpha1", "OpsDefinition"),
  CONFIG_MAP("", "v1", "ConfigMap"),
  CLUSTER("apps.kubeblocks.io", "v1", "Cluster"),
  OPS_REQUEST("operations.kubeblocks.io", "v1alpha1", "OpsRequest"),
  BACKUP("dataprotection.kubeblocks.io", "v1alpha1", "Backup"),
  BACKUP_REPO("dataprotection.kubeblocks.io", "v1alpha1", "BackupRepo"),
  SERVICE_DESCRIPTOR("apps.kubeblocks.io", "v1", "ServiceDescriptor");

  private static final Map<String, ResourceKind> BY_TITLE =
      Stream.of(values()).collect(Collectors.toMap(ResourceKind::toString, kind -> kind));

  private final String group;
  private final String version;
  private final String title;
  private final String apiVersion;

  ResourceKind(String group, String version, String title) {
    this.group = group;
    this.version = version;
    this.title = title;
    this.apiVersion = group.isEmpty() ? version : group + "/" + version;
  }

  /** Finds a kind by its name alone. */
  public static Optional<ResourceKind> named(String title) {
    return Optional.ofNullable(BY_TITLE.get(title));
  }

  /** Whether an addon's users write it, and not its authors. */
  public boolean isWrittenByUsers() {
    return switch (this) {
      case CLUSTER, OPS_REQUEST, BACKUP, BACKUP_REPO, SERVICE_DESCRIPTOR -> true;
      default -> false;
    };
  }

  /** Whether the webhook runs the rules on it. */
  public boolean isJudgedAtAdmission() {
    return this != CONFIG_MAP && (!isWrittenByUsers() || this == CLUSTER || this == OPS_REQUEST);
  }

  public String group() {
    return group;
  }

  public String version() {
    return version;
  }

  public String apiVersion() {
    return apiVersion;
  }

  public String crdName() {
    return plural() + "." + group;
  }

  public String plural() {
    return title.toLowerCase(Locale.ROOT) + "s";
  }

  @Override
  public String toString() {
    return title;
  }
}
