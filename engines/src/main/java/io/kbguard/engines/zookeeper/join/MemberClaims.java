package io.kbguard.engines.zookeeper.join;

import io.kbguard.ensemble.join.JoinRequest;
import io.kbguard.ensemble.join.JoiningPod;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What the PVCs of a Pravega StatefulSet show as its first pod is created. The operator starts no
 * other pod until that one is Ready, so they are the only sign that an ensemble exists.
 *
 * @param ordinals those of the other pods whose PVC shows that they have been created before
 * @param replacement the UID of the first pod's PVC if it is newer than one of those, or else empty
 */
public record MemberClaims(List<Integer> ordinals, String replacement) {
  public static final MemberClaims NONE = new MemberClaims(List.of(), "");

  private static final String ORDINALS = "KBGUARD_CLAIMED_ORDINALS";
  private static final String REPLACEMENT = "KBGUARD_REPLACEMENT_CLAIM";

  static MemberClaims from(JoinRequest request) {
    return new MemberClaims(
        JoiningPod.list(request.variable(ORDINALS)).stream()
            .filter(each -> each.matches("[1-9][0-9]{0,2}"))
            .map(Integer::valueOf)
            .toList(),
        request.variable(REPLACEMENT));
  }

  /** Returns the variables through which the step gets this. */
  public Map<String, String> variables() {
    return ordinals.isEmpty()
        ? Map.of()
        : Map.of(
            ORDINALS,
            ordinals.stream().map(String::valueOf).collect(Collectors.joining(",")),
            REPLACEMENT,
            replacement);
  }
}
