package io.kbguard.engines.etcd.join;

import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.ensemble.join.JoiningPod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What the Component's other pods have shown at one moment. Pods go by their DNS names.
 *
 * @param chosen the name of the pod whose data a person has declared real
 * @param live the clusters with quorum, the largest first
 * @param lists the member list of each pod whose etcd runs, with quorum or without
 * @param presentSince since when each pod has been seen to exist, be it only by a refused
 *     connection. Those that are known to have served are left out, since their silence proves
 *     nothing
 * @param silence why no pod is live, if none is
 */
record EtcdPeerView(
    PeerAddresses addresses,
    Optional<String> chosen,
    List<LiveCluster> live,
    Map<String, MemberList> lists,
    Map<String, Instant> presentSince,
    String silence) {

  /** Returns the number of the Component's pods, this one included. */
  int pods() {
    return addresses.others().size() + 1;
  }

  int majority() {
    return pods() / 2 + 1;
  }

  boolean isChosenItself() {
    return chosen.filter(addresses.pod().name()::equals).isPresent();
  }

  /** Returns the chosen pod's member list, if its etcd runs. */
  Optional<MemberList> chosenList() {
    return lists.entrySet().stream()
        .filter(each -> isChosen(each.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /** Returns the cluster of the chosen pod or, without a choice, that of a majority of the pods. */
  Optional<LiveCluster> real() {
    return live.stream()
        .filter(
            cluster ->
                (chosen.isEmpty() || isChosenItself())
                    ? cluster.isMajorityOf(pods())
                    : cluster.voters().keySet().stream().anyMatch(this::isChosen))
        .findFirst();
  }

  /** Whether a pod outside a cluster has run with voters that the cluster does not have. */
  boolean opposes(LiveCluster cluster) {
    MemberList view = cluster.view();
    return live.size() > 1
        || lists.entrySet().stream()
            .filter(each -> !cluster.voters().containsKey(each.getKey()))
            .filter(each -> !isFollower(each.getKey(), each.getValue(), view))
            .flatMap(each -> each.getValue().startedVoters().stream())
            .anyMatch(voter -> view.withId(voter.id()).isEmpty());
  }

  /**
   * Whether so many pods have been heard that every majority of the volumes is among them, this one
   * included. A pod that has existed for {@code time} counts: with data, it would have shown that.
   */
  boolean hasHeardEnough(Duration time, Instant askingSince) {
    Instant limit = Instant.now().minus(time);
    long idle =
        presentSince.entrySet().stream()
            .filter(each -> !lists.containsKey(each.getKey()) && each.getValue().isBefore(limit))
            .count();
    return lists.size() + 1 == pods()
        || (askingSince.isBefore(limit) && lists.size() + idle + 1 > pods() - majority());
  }

  /** Names the live clusters by their pods. */
  String describeLive() {
    return live.stream()
        .map(
            cluster ->
                cluster.voters().keySet().stream()
                    .map(JoiningPod::nameIn)
                    .collect(Collectors.joining(", ", "one of ", "")))
        .collect(Collectors.joining(" and "));
  }

  private boolean isChosen(String pod) {
    return chosen.filter(JoiningPod.nameIn(pod)::equals).isPresent();
  }

  /** A member that is catching up still shows the lists of the past. */
  private boolean isFollower(String pod, MemberList list, MemberList view) {
    return list.clusterId() == view.clusterId()
        && view.members().stream()
            .filter(member -> addresses.podOf(member).filter(pod::equals).isPresent())
            .anyMatch(member -> list.withId(member.id()).isPresent());
  }
}
