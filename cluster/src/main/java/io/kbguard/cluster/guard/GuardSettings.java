package io.kbguard.cluster.guard;

import io.kbguard.cluster.admission.Mode;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What the user has chosen for the guards.
 *
 * @param byNamespace modes that outrank {@code mode}
 * @param managers the user names under which KubeBlocks' manager acts
 * @param probeTime how long the members have to answer
 */
public record GuardSettings(
    Mode mode, Map<String, Mode> byNamespace, Set<String> managers, Duration probeTime) {
  public static final GuardSettings DEFAULT =
      new GuardSettings(
          Mode.ENFORCE,
          Map.of(),
          Set.of("system:serviceaccount:kb-system:kubeblocks"),
          Duration.ofSeconds(4));

  public Mode modeIn(String namespace) {
    return byNamespace.getOrDefault(namespace, mode);
  }
}
