package io.kbguard.rules.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The kinds of object that make up an addon. */
public enum Kind {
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
  CONFIG_MAP("", "v1", "ConfigMap");

  private final String group;
  private final String version;
  private final String title;

  Kind(String group, String version, String title) {
    this.group = group;
    this.version = version;
    this.title = title;
  }

  /** Finds a kind by its name alone. */
  public static Optional<Kind> named(String title) {
    return Arrays.stream(values()).filter(kind -> kind.title.equals(title)).findFirst();
  }

  public String group() {
    return group;
  }

  public String version() {
    return version;
  }

  public String apiVersion() {
    return group.isEmpty() ? version : group + "/" + version;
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
