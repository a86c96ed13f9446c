package io.kbguard.cluster.admission;

import java.util.Map;
import java.util.Set;

/** The mode of each rule, from the user's choices by rule id and the defaults. */
public record RuleModes(Map<String, Mode> chosen) {
  /** The key that stands for every rule without a choice of its own. */
  public static final String ALL = "all";

  // Addons that KubeBlocks installs by itself have errors under other rules.
  private static final Set<String> ENFORCED = Set.of("join-deadlock", "precondition-invalid");

  public Mode of(String rule) {
    return chosen.getOrDefault(
        rule, chosen.getOrDefault(ALL, ENFORCED.contains(rule) ? Mode.ENFORCE : Mode.WARN));
  }
}
