package io.kbguard.cluster;

import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.cluster.audit.AuditSettings;
import io.kbguard.cluster.guard.GuardSettings;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What the user has chosen for a server.
 *
 * @param kubeconfig empty for kubectl's own lookup, or the pod's service account
 * @param target empty to ask the cluster
 * @param extraRules a team's own
 */
public record Settings(
    Optional<Path> kubeconfig,
    Optional<Target> target,
    RuleModes modes,
    List<Rule> extraRules,
    GuardSettings guards,
    AuditSettings audit) {
  /** Returns settings with no audit. */
  public Settings(
      Optional<Path> kubeconfig,
      Optional<Target> target,
      RuleModes modes,
      List<Rule> extraRules,
      GuardSettings guards) {
    this(kubeconfig, target, modes, extraRules, guards, AuditSettings.OFF);
  }

  public Settings(Optional<Path> kubeconfig, Optional<Target> target, RuleModes modes) {
    this(kubeconfig, target, modes, List.of(), GuardSettings.DEFAULT);
  }
}
