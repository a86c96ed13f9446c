package io.kbguard.cluster;

import io.kbguard.rules.model.Target;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What the user has chosen for a server.
 *
 * @param kubeconfig empty for kubectl's own lookup, or the pod's service account
 * @param target empty to ask the cluster
 */
public record Settings(Optional<Path> kubeconfig, Optional<Target> target, RuleModes modes) {}
