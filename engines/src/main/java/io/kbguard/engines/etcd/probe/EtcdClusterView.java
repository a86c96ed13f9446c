package io.kbguard.engines.etcd.probe;

import io.kbguard.engines.etcd.client.EndpointStatus;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.MemberMatching;
import io.kbguard.ensemble.probe.ProbeFailure;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** What follows from the answers that the members of an etcd cluster have given so far. */
final class EtcdClusterView {
  private final List<Endpoint> endpoints;
  private final Map<Endpoint, EndpointReply> answers;
  private final Map<Endpoint, MemberList> peerPorts;
  private final Function<Endpoint, ProbeFailure> silences;
  private final long home;

  EtcdClusterView(
      List<Endpoint> endpoints,
      Map<Endpoint, EndpointReply> answers,
      Map<Endpoint, MemberList> peerPorts,
      Function<Endpoint, ProbeFailure> silences) {
    this.endpoints = endpoints;
    this.answers = answers;
    this.peerPorts = peerPorts;
    this.silences = silences;
    // The Component's own cluster is the one in which most members serve clients. Of two that are
    // level, it is the one with the longer list: a stray of one commits, while the others may not.
    this.home =
        endpoints.stream()
            .map(this::clusterOf)
            .filter(id -> id != 0)
            .max(
                Comparator.<Long>comparingLong(id -> answersOf(id).count())
                    .thenComparingInt(this::listed)
                    .thenComparing(this::commits)
                    .thenComparingLong(
                        id -> endpoints.stream().filter(each -> clusterOf(each) == id).count()))
            .orElse(0L);
  }

  private long clusterOf(Endpoint endpoint) {
    return answer(endpoint)
        .map(EndpointReply::clusterId)
        .or(() -> Optional.ofNullable(peerPorts.get(endpoint)).map(MemberList::clusterId))
        .orElse(0L);
  }

  private Optional<EndpointReply> answer(Endpoint endpoint) {
    return Optional.ofNullable(answers.get(endpoint));
  }

  private Stream<EndpointReply> answersOf(long cluster) {
    return answers.values().stream().filter(answer -> answer.mayBelongTo(cluster));
  }

  private int listed(long cluster) {
    return answersOf(cluster)
        .flatMap(answer -> answer.memberList().stream())
        .mapToInt(memberList -> memberList.members().size())
        .max()
        .orElse(0);
  }

  private boolean commits(long cluster) {
    return answersOf(cluster).anyMatch(EndpointReply::confirmed);
  }

  private boolean isStray(Endpoint endpoint) {
    return clusterOf(endpoint) != 0 && clusterOf(endpoint) != home;
  }

  /** Whether there is no need to wait for this member's client port. */
  boolean isProvenStray(Endpoint endpoint) {
    return !answers.containsKey(endpoint) && isStray(endpoint) && commits(home);
  }

  /** Raft has one leader in a term. One that has been cut off may still claim an earlier term. */
  Optional<EndpointStatus> leader() {
    long term = answersOf(home).mapToLong(answer -> answer.status().term()).max().orElse(0);
    return answersOf(home)
        .filter(answer -> answer.status().leads())
        .filter(answer -> answer.confirmed() || answer.status().term() == term)
        .max(
            Comparator.comparing(EndpointReply::confirmed)
                .thenComparing(answer -> answer.status().term()))
        .map(EndpointReply::status);
  }

  /** A learner serves no linearizable read, so its index is compared. */
  boolean hasCaughtUp(Endpoint endpoint) {
    return answer(endpoint)
        .filter(
            answer ->
                answer.confirmed()
                    || (answer.status().learner() && lag(answer).equals(OptionalLong.of(0))))
        .isPresent();
  }

  private OptionalLong lag(EndpointReply answer) {
    return answer.confirmed()
        ? OptionalLong.of(0)
        : leader().stream()
            .mapToLong(leader -> Math.max(0, leader.committed() - answer.status().applied()))
            .findFirst();
  }

  private Optional<MemberList> memberList() {
    return answersOf(home)
        .filter(answer -> answer.memberList().isPresent())
        .max(
            Comparator.comparing(EndpointReply::confirmed)
                .thenComparing(answer -> answer.status().applied()))
        .flatMap(EndpointReply::memberList)
        .or(() -> peerPorts.values().stream().filter(each -> each.clusterId() == home).findFirst());
  }

  private MemberMatching matching() {
    Map<Endpoint, String> ids = new HashMap<>();
    answers.forEach(
        (endpoint, answer) -> {
          if (!isStray(endpoint)) {
            ids.put(endpoint, Long.toHexString(answer.status().id()));
          }
        });
    return new MemberMatching(
        endpoints, memberList().map(MemberList::memberEntries).orElse(List.of()), ids);
  }

  /** Returns an endpoint's entry in the list, or else any entry if all have one peer port. */
  Optional<MemberList.Member> entryLike(Endpoint endpoint) {
    List<MemberList.Member> entries = memberList().map(MemberList::members).orElse(List.of());
    Optional<MemberEntry> listed = matching().memberEntry(endpoint);
    List<Endpoint> running = endpoints.stream().filter(each -> !each.host().isEmpty()).toList();
    boolean alike =
        entries.stream().map(MemberList.Member::peerPort).distinct().count() == 1
            && running.stream().map(Endpoint::port).distinct().count() == 1;
    return entries.stream()
        .filter(entry -> listed.map(entry.memberEntry()::equals).orElse(alike))
        .findFirst();
  }

  Snapshot snapshot() {
    MemberMatching matching = matching();
    List<MemberStatus> members =
        matching.members(endpoints, endpoint -> member(endpoint, matching));
    Optional<Endpoint> rival =
        endpoints.stream()
            .filter(
                each -> isStray(each) && answer(each).filter(EndpointReply::confirmed).isPresent())
            .findFirst();
    if (rival.isPresent()) {
      return Snapshot.ofVoters(
          members,
          Snapshot.Status.SPLIT,
          "%s takes writes for cluster %x, not for cluster %x"
              .formatted(rival.get().name(), clusterOf(rival.get()), home));
    }
    if (commits(home)) {
      return Snapshot.ofVoters(members, Snapshot.Status.LED, "")
          .withClusterId(Long.toHexString(home))
          .withAlarm(alarms());
    }
    return members.stream()
        .filter(MemberStatus::leads)
        .map(leader -> leader.name() + " claims to lead, but no linearizable read completes")
        .map(detail -> Snapshot.ofVoters(members, Snapshot.Status.STALLED, detail))
        .findFirst()
        .orElse(
            Snapshot.ofVoters(
                members, Snapshot.Status.NO_LEADER, "no member that answers is the leader"));
  }

  /** Under an alarm the members still vote and replicate, and only refuse clients' requests. */
  private Optional<String> alarms() {
    List<String> names =
        answersOf(home)
            .flatMap(answer -> answer.status().alarms().stream())
            .distinct()
            .sorted()
            .toList();
    return Optional.of("etcd has raised the alarm " + String.join(" and ", names))
        .filter(text -> !names.isEmpty());
  }

  private MemberStatus member(Endpoint endpoint, MemberMatching matching) {
    if (isStray(endpoint)) {
      String detail =
          "its cluster ID is %x, and that of the others is %x".formatted(clusterOf(endpoint), home);
      return matching.unheard(endpoint, new ProbeFailure(State.STRAY, detail));
    }
    EndpointReply answer = answers.get(endpoint);
    if (answer == null) {
      ProbeFailure silence = silences.apply(endpoint);
      return matching.unheard(
          endpoint,
          peerPorts.containsKey(endpoint) && silence.equals(ProbeFailure.TIMEOUT)
              ? new ProbeFailure(
                  State.NOT_SERVING, "it runs, but has not joined a quorum since it started")
              : silence);
    }
    EndpointStatus status = answer.status();
    boolean leads = leader().equals(Optional.of(status));
    State state = State.NOT_SERVING;
    String detail = "";
    if (status.corrupt()) {
      detail = "the alarm CORRUPT says that its data is damaged";
    } else if (!status.hasLeader()) {
      detail = "it has no leader";
    } else if (hasCaughtUp(endpoint) || (leads && !commits(home))) {
      state = State.SERVING;
    } else {
      state = State.LAGGING;
      detail =
          commits(home)
              ? "it has not caught up with the leader"
              : "it follows a leader that has not shown a quorum";
    }
    return new MemberStatus(
        endpoint.name(),
        matching.id(endpoint),
        leads ? "leader" : status.learner() ? "learner" : "follower",
        leads,
        matching.vote(endpoint),
        state,
        lag(answer),
        detail);
  }
}
