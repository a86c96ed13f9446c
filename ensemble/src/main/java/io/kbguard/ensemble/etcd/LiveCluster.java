package io.kbguard.ensemble.etcd;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A cluster with quorum, and the pods of the Component that have answered as its voters.
 *
 * @param voices each such pod's answer
 */
public record LiveCluster(Map<String, Membership> voices) {
  /**
   * Sorts pods' answers into clusters, the largest first. A cluster ID is not enough for that: a
   * member with an old copy of its volume has the same ID, and may lead a cluster of its own.
   */
  public static List<LiveCluster> among(Map<String, Membership> answers) {
    Map<List<Object>, Map<String, Membership>> groups = new LinkedHashMap<>();
    answers.forEach(
        (pod, answer) ->
            groups
                .computeIfAbsent(
                    List.of(answer.clusterId(), answer.voterIds()), key -> new LinkedHashMap<>())
                .put(pod, answer));
    return groups.values().stream()
        .map(LiveCluster::new)
        .sorted(Comparator.comparing(cluster -> -cluster.voices().size()))
        .toList();
  }

  /** Returns the member list that its first voice gave. */
  public Membership view() {
    return voices.values().iterator().next();
  }

  /** Whether its voices are a majority of so many pods. */
  public boolean isMajorityOf(int pods) {
    return voices.size() > pods / 2;
  }
}
