package io.kbguard.engines.etcd.client;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A cluster with quorum, and the pods of the Component that have answered as its voters.
 *
 * @param voters each such pod's answer
 */
public record LiveCluster(Map<String, MemberList> voters) {
  /**
   * Sorts pods' answers into clusters, the largest first. A cluster ID is not enough for that: a
   * member with an old copy of its volume has the same ID, and may lead a cluster of its own.
   */
  public static List<LiveCluster> among(Map<String, MemberList> answers) {
    Map<List<Object>, Map<String, MemberList>> groups = new LinkedHashMap<>();
    answers.forEach(
        (pod, answer) ->
            groups
                .computeIfAbsent(
                    List.of(answer.clusterId(), answer.voterIds()), key -> new LinkedHashMap<>())
                .put(pod, answer));
    return groups.values().stream()
        .map(LiveCluster::new)
        .sorted(Comparator.comparing(cluster -> -cluster.voters().size()))
        .toList();
  }

  /** Returns the member list that its first voter gave. */
  public MemberList view() {
    return voters.values().iterator().next();
  }

  /** Whether the voters that have answered are a majority of so many pods. */
  public boolean isMajorityOf(int pods) {
    return voters.size() > pods / 2;
  }
}
