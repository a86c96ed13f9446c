package io.kbguard.engines.zookeeper.join;

import io.kbguard.engines.zookeeper.client.PeerStatus;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.engines.zookeeper.storage.StoredData;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.probe.HostReplies;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one look at the other pods proves. */
public final class ZooKeeperPeerView {
  /** The live servers that have one member list. */
  record LiveEnsemble(QuorumConfig list, List<PeerStatus> witnesses) {
    long zxid() {
      return witnesses.stream().mapToLong(PeerStatus::zxid).max().orElseThrow();
    }

    boolean answersAt(String host) {
      return witnesses.stream().anyMatch(peer -> samePod(peer.host(), host));
    }

    /**
     * Returns why a member's data is of no use here. If it has transactions that this ensemble
     * never had, ZooKeeper would mix the two histories, or refuse the leader for ever.
     */
    Optional<String> objectionTo(StoredData data, QuorumConfig saved, long id) {
      if (!data.exists() || data.flaw().isPresent()) {
        return data.flaw();
      }
      long absent = saved.voters().stream().filter(voter -> !answersAt(voter.host())).count();
      boolean couldServeApart = saved.hasVoter(id) && absent >= saved.quorum();
      return data.isAheadOf(zxid())
              || (!saved.hasVotersOf(list) && (couldServeApart || saved.version() > list.version()))
          ? Optional.of("it may have a history that the live ensemble does not share")
          : Optional.empty();
    }
  }

  private final JoiningPod pod;
  private final HostReplies<PeerStatus> replies;
  private final List<PeerStatus> members;
  private final List<PeerStatus> foreigners;

  ZooKeeperPeerView(ComponentHosts names, HostReplies<PeerStatus> replies) {
    this.pod = names.pod();
    this.replies = replies;
    members = replies.answers().stream().filter(names::owns).toList();
    foreigners =
        replies.answers().stream().filter(each -> !each.isMute() && !names.owns(each)).toList();
  }

  /** Returns the servers of other clusters that answer at this Component's names. */
  List<PeerStatus> foreigners() {
    return foreigners;
  }

  Optional<PeerStatus> from(String host) {
    return members.stream().filter(peer -> peer.host().equals(host)).findFirst();
  }

  /** Returns the live ensemble that a pod serves in. */
  Optional<LiveEnsemble> ensembleOf(String host) {
    return ensembles().filter(ensemble -> ensemble.answersAt(host)).findFirst();
  }

  /** Returns the ensemble in which most pods serve. One server at two names counts once. */
  Optional<LiveEnsemble> majority() {
    return ensembles()
        .filter(
            ensemble ->
                ensemble.witnesses().stream()
                        .filter(peer -> pod.peers().contains(peer.host()))
                        .map(PeerStatus::id)
                        .distinct()
                        .count()
                    > pod.peers().size() / 2)
        .findFirst();
  }

  /**
   * Returns a live ensemble of fewer pods that nothing speaks against, such as one that is being
   * scaled out.
   *
   * @param saved this member's own list, or none
   */
  Optional<LiveEnsemble> undisputed(QuorumConfig saved) {
    return ensembles()
        .filter(ensemble -> !saved.disputes(ensemble.list()) && !skipsAPod(ensemble))
        .filter(ensemble -> members.stream().noneMatch(any -> any.list().disputes(ensemble.list())))
        .findFirst();
  }

  /** Returns the pods whose list is neither this one nor one that came before it. */
  List<PeerStatus> disputing(QuorumConfig list) {
    return members.stream().filter(peer -> peer.list().disputes(list)).toList();
  }

  /** Returns the newest list that names this id, among the pods that have data. */
  Optional<QuorumConfig> newestListWith(long id) {
    return members.stream()
        .filter(peer -> peer.hasData() && peer.list().has(id))
        .map(PeerStatus::list)
        .max(Comparator.comparing(QuorumConfig::version));
  }

  /** Returns the pods that serve in any live ensemble. */
  List<PeerStatus> serving() {
    return members.stream().filter(PeerStatus::live).toList();
  }

  /** Counts the other pods that answer, and know of no list that disputes this one. */
  long accepting(QuorumConfig list, ServerEntryTemplate template) {
    return members.stream()
        .filter(peer -> pod.peers().contains(peer.host()) && !peer.list().disputes(list))
        .filter(peer -> peer.id().stream().allMatch(id -> id == template.entry(peer.host()).id()))
        .count();
  }

  /** Whether OrderedReady may be keeping a pod from being created until this one is Ready. */
  boolean lacksALaterPod() {
    return pod.peers().stream()
        .filter(host -> ordinal(host) > ordinal(pod.name()))
        .anyMatch(host -> replies.answers().stream().noneMatch(each -> each.host().equals(host)));
  }

  @Override
  public String toString() {
    if (replies.answers().isEmpty()) {
      return replies.silence();
    }
    return Stream.concat(
            replies.answers().stream()
                .map(
                    peer ->
                        foreigners.contains(peer)
                            ? peer.host() + " leads to a server of another cluster"
                            : peer.toString()),
            replies.silences().stream())
        .collect(Collectors.joining(", "));
  }

  /** Returns the live ensembles, newest first. */
  private Stream<LiveEnsemble> ensembles() {
    return serving().stream()
        .map(PeerStatus::list)
        .sorted(Comparator.comparing(QuorumConfig::version).reversed())
        .map(
            list ->
                new LiveEnsemble(
                    list,
                    serving().stream().filter(peer -> peer.list().hasVotersOf(list)).toList()));
  }

  /** Pods are added at the end, so a list that leaves out an earlier one is likely a stray's. */
  private boolean skipsAPod(LiveEnsemble ensemble) {
    List<String> listed = ensemble.list().servers().stream().map(ServerEntry::host).toList();
    long last = listed.stream().mapToLong(ZooKeeperPeerView::ordinal).max().orElse(0);
    return pod.peers().stream()
        .filter(host -> ordinal(host) < last && !host.equals(pod.host()))
        .filter(host -> !ensemble.answersAt(host))
        .anyMatch(host -> listed.stream().noneMatch(each -> samePod(each, host)));
  }

  private static long ordinal(String host) {
    return JoiningPod.ordinalIn(host).orElse(0);
  }

  private static boolean samePod(String one, String other) {
    return JoiningPod.nameIn(one).equals(JoiningPod.nameIn(other));
  }
}
